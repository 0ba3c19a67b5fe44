// A warp normalises a row, with sums by shuffles.
__device__ float warp_sum(float value) {
  for (int reach = 16; reach != 0; reach /= 2) value += __shfl_xor_sync(~0u, value, reach);
  return value;
}
extern "C" __global__ void normalise(float* out, const float* in, int columns) {
  const int start = (blockIdx.y * blockDim.y + threadIdx.y) * columns;
  float sum = 0, squares = 0;
  for (int c = threadIdx.x; c < columns; c += 32) sum += in[start + c], squares += in[start + c] * in[start + c];
  const float mean = warp_sum(sum) / columns, scale = rsqrtf(warp_sum(squares) / columns - mean * mean);
  for (int c = threadIdx.x; c < columns; c += 32) out[start + c] = (in[start + c] - mean) * scale;
}
