// Each group sums its part of the input with a tree in local memory.
kernel void reduce(global const float* input, global float* sums, local float* partial, uint n) {
  uint id = get_local_id(0);
  partial[id] = get_global_id(0) < n ? input[get_global_id(0)] : 0;
  for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < stride) partial[id] += partial[id + stride];
  }
  if (id == 0) sums[get_group_id(0)] = partial[0];
}
