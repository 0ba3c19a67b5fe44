kernel void shift(read_only image2d_t in, write_only image2d_t out, sampler_t edge) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 colour = read_imagef(in, edge, at + 1);
  int columns = sub_group_reduce_add(at.x);
  write_imagef(out, at, colour * columns);
}
