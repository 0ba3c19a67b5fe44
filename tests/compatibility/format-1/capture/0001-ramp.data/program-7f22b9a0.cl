kernel void ramp(global int* out, int step) {
  out[get_global_id(0)] += step;
}
