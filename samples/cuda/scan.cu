// Each block turns its part of the input into running sums: within warps by shuffles, then across them.
template <class T, int kThreads>
__global__ void scan(const T* input, T* sums) {
  __shared__ T warp_totals[kThreads / 32];
  const int i = blockIdx.x * kThreads + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  T sum = input[i];
  for (int distance = 1; distance < 32; distance *= 2) {
    const T before = __shfl_up_sync(0xffffffff, sum, distance);
    if (lane >= distance) sum += before;
  }
  if (lane == 31) warp_totals[warp] = sum;
  __syncthreads();
  for (int earlier = 0; earlier < warp; ++earlier) sum += warp_totals[earlier];
  sums[i] = sum;
}
