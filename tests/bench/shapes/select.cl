// Keeps the large values. Their order varies, so a second kernel clears them.
kernel void keep(global int* kept, global int* count, global const int* values) {
  const int value = values[get_global_id(0)];
  if (value > 700) kept[atomic_inc(count)] = value;
}
kernel void clear(global int* kept) { kept[get_global_id(0)] = 0; }
