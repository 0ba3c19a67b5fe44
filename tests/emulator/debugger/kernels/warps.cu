__device__ int collatz(int n) {
  if (n == 1) return 0;
  int rest = collatz(n % 2 ? 3 * n + 1 : n / 2);
  return rest + 1;
}

__global__ void longest(int* out) {
  __shared__ int tile[2];
  int steps = collatz(threadIdx.x % 4 + blockIdx.x + 1);
  for (int distance = 16; distance > 0; distance /= 4) {
    int other = __shfl_xor_sync(~0u, steps, distance);
    steps = max(steps, other);
  }
  if (threadIdx.x % 32 == 0) tile[threadIdx.x / 32] = steps;
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = tile[0] + tile[1];
}
