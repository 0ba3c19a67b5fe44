// Scales halves in place, by way of floats.
kernel void scale(global half* values, float factor) {
  const size_t i = get_global_id(0);
  vstore_half(factor * vload_half(i, values), i, values);
}
kernel void pack(global half* out, global const float* in) {
  const size_t i = get_global_id(0);
  vstore_half4_rtz(vload4(i, in), i, out);
}
