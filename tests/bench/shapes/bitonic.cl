// A sorting network in local memory: partners by exclusive or, and a barrier for each step.
kernel void bitonic(global uint* out, global const uint* in) {
  local uint keys[256];
  uint id = get_local_id(0);
  keys[id] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint size = 2; size <= 256; size *= 2) {
    for (uint gap = size / 2; gap > 0; gap /= 2) {
      uint partner = id ^ gap;
      if (partner > id) {
        uint a = keys[id], b = keys[partner];
        if ((a > b) == ((id & size) == 0)) {
          keys[id] = b;
          keys[partner] = a;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = keys[id];
}
