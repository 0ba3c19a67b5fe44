// A matrix product with no tiles, on a flat range that is taken apart by division.
kernel void product(global double* c, global const double* a, global const double* b, int n) {
  int row = get_global_id(0) / n, column = get_global_id(0) % n;
  if (row >= n) return;
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
