// Each work-item walks its own row, so neighbours' loads are far apart.
kernel void nearest(global int* best, global const float* points, global const float* centres, int count,
                    int rank) {
  int id = get_global_id(0), choice = 0;
  float least = INFINITY;
  for (int centre = 0; centre < count; ++centre) {
    float sum = 0;
    for (int axis = 0; axis < rank; ++axis) {
      float gap = points[id * rank + axis] - centres[centre * rank + axis];
      sum += gap * gap;
    }
    if (sum < least) least = sum, choice = centre;
  }
  best[id] = choice;
}
