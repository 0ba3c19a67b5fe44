// The emulator fuses mad, and PoCL does not.
kernel void k(global float* out, global const float* in) {
  float x = in[get_global_id(0)];
  out[get_global_id(0)] = mad(x, x, -1);  // cause: fma-contraction
}
