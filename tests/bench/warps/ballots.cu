// Counts and ranks values with votes and reductions.
extern "C" __global__ void rank(unsigned* ranks, unsigned* largest, const unsigned* values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % 32, value = values[i];
  unsigned alike = ~0u;
  for (int bit = 0; bit < 4; ++bit) {
    const unsigned ones = __ballot_sync(~0u, value >> bit & 1);
    alike &= value >> bit & 1 ? ones : ~ones;
  }
  ranks[i] = __popc(alike & ((1u << lane) - 1));
  const unsigned top = __reduce_max_sync(~0u, value);
  if (lane == 0) largest[i / 32] = top;
}
