// Twenty sweeps of a stencil in one launch, with a barrier of the whole grid after each.
__device__ void sync_grid(unsigned* arrivals, unsigned round) {
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(arrivals, 1);
    while (atomicAdd(arrivals, 0) < round * gridDim.x) {}
    __threadfence();
  }
  __syncthreads();
}

extern "C" __global__ void sweep(float* from, float* to, unsigned* arrivals, int n) {
  for (unsigned round = 1; round <= 20; ++round) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
      to[i] = (from[max(i - 1, 0)] + from[min(i + 1, n - 1)]) / 2;
    sync_grid(arrivals, round);
    float* other = from;
    from = to;
    to = other;
  }
}
