// A FIR filter whose length is an argument.
kernel void filter(global float* out, global const float* in, constant float* taps, int length) {
  const int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < length; ++k) sum += taps[k] * in[i + k];
  out[i] = sum;
}
