// Steps of Gaussian elimination in place: each element is read by many, and written by one.
kernel void eliminate(global float* matrix, int n, int pivot) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x > pivot && y > pivot) matrix[y * n + x] -= matrix[y * n + pivot] * matrix[pivot * n + x] / 1024;
}
