// The total is never set to zero. Fresh memory often is zero, so this passes until the day that it is not.
// Mend it with: float total = 0;
kernel void row_sums(global float* sums, global const float* matrix, int columns) {
  int row = get_global_id(0);
  float total;
  for (int column = 0; column < columns; ++column) total += matrix[row * columns + column];
  sums[row] = total;
}
