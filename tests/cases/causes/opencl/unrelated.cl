// Only the emulator has this version of Clang. The bad read, the sine and the product are not the cause.
kernel void k(global float* out, global const float* in) {
  size_t i = get_global_id(0);
  float beyond = in[i + 1];
  out[i] = sin(in[i]) * in[i] + (i > 1000 ? beyond : 1);  // cause: unknown
#if __clang_major__ == 22
  out[i] += 0.25f;
#endif
}
