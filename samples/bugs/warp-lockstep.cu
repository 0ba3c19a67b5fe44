// The lanes of a warp need not run in step, so one may read before its neighbour has written.
// Mend it with __syncwarp() between the last two statements.
__global__ void rotate(int* values) {
  __shared__ volatile int ring[32];
  ring[threadIdx.x] = 0;
  __syncwarp();
  ring[threadIdx.x] = values[threadIdx.x];
  values[threadIdx.x] = ring[(threadIdx.x + 1) % 32];
}
