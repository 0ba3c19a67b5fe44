// The range is rounded up from 1000 to 1024, and nothing stops the extra work-items.
// Mend it with: if (i < n)
kernel void ramp(global float* out, float step, uint n) {
  size_t i = get_global_id(0);
  out[i] = step * i;
}
