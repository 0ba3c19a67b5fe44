// The first product is subnormal, and the options let a driver flush it.
kernel void k(global float* out, global const float* in) {
  out[get_global_id(0)] = in[get_global_id(0)] * in[get_global_id(0)] * 1e30f;  // cause: flushed-subnormals
}
