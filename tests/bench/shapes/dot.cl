// A grid-stride dot product that ends in local memory.
kernel void partial(global float* sums, global const float* a, global const float* b, uint n) {
  local float scratch[128];
  float sum = 0;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) sum += a[i] * b[i];
  const uint id = get_local_id(0);
  scratch[id] = sum;
  for (uint reach = get_local_size(0) / 2; reach != 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < reach) scratch[id] += scratch[id + reach];
  }
  if (id == 0) sums[get_group_id(0)] = scratch[0];
}
