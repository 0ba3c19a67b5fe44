__global__ void faults(int* out, int n) {
  __shared__ int ring[4];
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x;
  ring[lane] = i;
  __syncthreads();
  int next = ring[(lane + 1) % 4];
  ring[lane] = next;
  if (i == 2) printf("next is fetched\n");
  out[i + n] = i;
}
