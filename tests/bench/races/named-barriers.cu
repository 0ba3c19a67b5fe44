// One warp fills a tile and another empties it, with a named barrier in each direction.
extern "C" __global__ void pipe(float* out, const float* in) {
  __shared__ float tile[32];
  const unsigned lane = threadIdx.x % 32;
  for (unsigned i = blockIdx.x * 512 + lane; i < (blockIdx.x + 1) * 512; i += 32) {
    if (threadIdx.x < 32) {
      tile[lane] = in[i];
      asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[i] = tile[31 - lane];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}
