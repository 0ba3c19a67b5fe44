// A compiler may assume that the condition holds, since the other path has no value.
kernel void k(global float* out, global const float* in) {
  float chosen;
  if (in[get_global_id(0)] > 1.5f) chosen = in[get_global_id(0)];
  out[get_global_id(0)] = chosen + 1;  // cause: uninitialized
}
