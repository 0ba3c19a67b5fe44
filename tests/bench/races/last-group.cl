// A tree reduction whose last group adds up the others' sums: correct, but only through a fence and an atomic.
kernel void total(global float* sums, global const float* in, global uint* done) {
  local float partial[256];
  uint id = get_local_id(0), groups = get_num_groups(0);
  partial[id] = in[get_global_id(0)];
  for (uint stride = 128; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < stride) partial[id] += partial[id + stride];
  }
  if (id != 0) return;
  sums[get_group_id(0)] = partial[0];
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(done) != groups - 1) return;
  for (uint group = 1; group < groups; ++group) sums[0] += sums[group];
}
