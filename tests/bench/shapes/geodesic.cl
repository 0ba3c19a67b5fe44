// Great-circle distances and bearings in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void measure(global double2* out, global const double2* from, global const double2* to) {
  const int i = get_global_id(0);
  const double2 a = from[i], b = to[i], half_way = sin((b - a) / 2);
  const double chord = pow(half_way.x, 2.0) + cos(a.x) * cos(b.x) * half_way.y * half_way.y;
  out[i] = (double2)(2 * asin(sqrt(chord)), atan2(tan(b.y - a.y), log1p(chord)) + cbrt(hypot(a.x, b.x)));
}
