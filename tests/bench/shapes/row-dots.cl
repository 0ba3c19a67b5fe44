// A matrix times a vector, with a row for each work-item.
kernel void multiply(global float* y, global const float* matrix, global const float* x, int columns) {
  const int row = get_global_id(0);
  y[row] = 0;
  for (int c = 0; c < columns; ++c) y[row] += matrix[row * columns + c] * x[c];
}
