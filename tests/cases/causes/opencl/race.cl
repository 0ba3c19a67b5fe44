// A barrier is missing between the second write and the read.
kernel void k(global float* out, global const float* in) {
  local float tile[64];
  size_t id = get_local_id(0);
  tile[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  tile[id] = in[get_global_id(0)];  // cause: data-race
  out[get_global_id(0)] = tile[63 - id];
}
