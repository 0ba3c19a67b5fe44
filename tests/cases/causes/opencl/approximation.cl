// The exact square root and the sum are beside the point.
kernel void k(global float* out, global const float* in) {
  float x = in[get_global_id(0)] + sqrt(4.0f * get_work_dim());
  x = native_exp(x * 8);  // cause: approximate-builtin
  out[get_global_id(0)] = x;
}
