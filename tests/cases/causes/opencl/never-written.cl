// The sums are not cleared, so on a device they start as an earlier group left them.
kernel void k(global int* out) {
  volatile local int sums[64];
  sums[get_local_id(0)] += 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) out[get_group_id(0)] = sums[5];  // cause: uninitialized
}
