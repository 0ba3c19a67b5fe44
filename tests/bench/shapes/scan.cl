// Prefix sums in local memory that the launch sizes.
kernel void scan(global int* out, global const int* in, local int* sums) {
  size_t id = get_local_id(0);
  sums[id] = in[get_global_id(0)];
  for (size_t gap = 1; gap < get_local_size(0); gap *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int before = id >= gap ? sums[id - gap] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[id] += before;
  }
  out[get_global_id(0)] = sums[id];
}
