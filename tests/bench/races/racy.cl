// Every work-item races with its neighbour.
kernel void add_neighbour(global float* x) {
  size_t i = get_global_id(0);
  x[i] += x[i ^ 1];
}
