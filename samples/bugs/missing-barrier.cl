// Each work-item reads its neighbour's element with no barrier after the writes. A GPU that runs the whole
// group in lockstep gets it right; a larger group, or another device, does not.
// Mend it with barrier(CLK_LOCAL_MEM_FENCE) between the two lines.
kernel void differences(global int* out, global const int* in) {
  local int tile[32];
  size_t i = get_global_id(0), id = get_local_id(0);
  tile[id] = in[i];
  out[i] = id == 0 ? 0 : tile[id] - tile[id - 1];
}
