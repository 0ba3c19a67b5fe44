// Lays one RGBA picture over another, and makes a grey copy at half the size.
kernel void blend(global uchar4* below, global const uchar4* above, int width) {
  const int i = get_global_id(1) * width + get_global_id(0);
  const float4 top = convert_float4(above[i]);
  below[i] = convert_uchar4_sat_rte(mix(convert_float4(below[i]), top, top.w / 255));
}
kernel void shrink(global uchar* grey, global const uchar* rgba, int width) {
  const int x = get_global_id(0), y = get_global_id(1);
  int sum = 0;
  for (int row = 2 * y; row < 2 * y + 2; ++row)
    for (int c = 0; c < 8; ++c) sum += c % 4 == 3 ? 0 : rgba[(row * width + 2 * x) * 4 + c];
  grey[y * width / 2 + x] = sum / 12;
}
