// Work-items past the end return, and so never reach the barrier that the rest of their group waits at.
// Mend it by guarding the accesses instead of returning.
kernel void differences(global int* out, global const int* in, uint n) {
  local int tile[64];
  size_t i = get_global_id(0), id = get_local_id(0);
  if (i >= n) return;
  tile[id] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = id == 0 ? 0 : tile[id] - tile[id - 1];
}
