// A float sum made of compare-and-swap, whose roundings depend on who comes first.
kernel void k(global float* out, global const float* in) {
  volatile global uint* sum = (volatile global uint*)out + get_global_id(0) % 8;
  uint seen = 0, expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(sum, expected, as_uint(as_float(expected) + in[get_global_id(0)]));  // cause: atomic-order
  } while (seen != expected);
}
