// A binary search: each address depends on the last load.
kernel void search(global int* found, global const int* sorted, global const int* keys, int n) {
  int key = keys[get_global_id(0)], low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) low = middle + 1; else high = middle;
  }
  found[get_global_id(0)] = low;
}
