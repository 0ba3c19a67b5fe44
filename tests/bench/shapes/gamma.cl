// Pixels of four bytes, and a power.
kernel void gamma(global uchar4* out, global const uchar4* in, float exponent) {
  float4 pixel = convert_float4(in[get_global_id(0)]) / 255.0f;
  float grey = dot(pixel.xyz, (float3)(0.3f, 0.59f, 0.11f));
  out[get_global_id(0)] = convert_uchar4_sat(pixel * pow(grey + 0.1f, exponent) * 255.0f);
}
