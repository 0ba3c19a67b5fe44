// Near its zero, the hardware's sine is off by a large share of the result.
__global__ void k(float* out, const float* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = __sinf(in[i]);  // cause: approximate-builtin
}
