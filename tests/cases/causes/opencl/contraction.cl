// With its options the emulator does not fuse this, while drivers do, which keeps the bits that cancel.
kernel void k(global float* out, global const float* in) {
  float x = in[get_global_id(0)];
  out[get_global_id(0)] = x * x - 1;  // cause: fma-contraction
}
