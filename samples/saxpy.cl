// y = a * x + y. The range is rounded up to whole groups, so the last work-items have nothing to do.
kernel void saxpy(global float* y, global const float* x, float a, uint n) {
  size_t i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}
