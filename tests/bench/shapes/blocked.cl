// A matrix product whose private sums live across barriers.
#define TILE 32
#define EACH 8
kernel void blocked(global float* c, global const float* a, global const float* b, int n) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1) * EACH;
  int column = get_global_id(0), row = get_global_id(1) * EACH;
  float sums[EACH] = {0};
  for (int start = 0; start < n; start += TILE) {
    for (int i = 0; i < EACH; ++i) {
      a_tile[y + i][x] = a[(row + i) * n + start + x];
      b_tile[y + i][x] = b[(start + y + i) * n + column];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k)
      for (int i = 0; i < EACH; ++i) sums[i] += a_tile[y + i][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < EACH; ++i) c[(row + i) * n + column] = sums[i];
}
