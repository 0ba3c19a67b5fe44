// A private array, sorted by insertion: its loops end at different times in each work-item.
kernel void median(global float* out, global const float* in, int n) {
  int id = get_global_id(0);
  float window[9];
  for (int i = 0; i < 9; ++i) {
    float value = in[min(id + i, n - 1)];
    int at = i;
    for (; at > 0 && window[at - 1] > value; --at) window[at] = window[at - 1];
    window[at] = value;
  }
  out[id] = window[4];
}
