// Terms of both signs cancel, so the roundings of the sum show.
__global__ void k(float* out, const float* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&out[i % 8], in[i]);  // cause: atomic-order
}
