// A GPU loses most of these updates. The emulator loses none, in whichever order it runs them.
__global__ void k(int* counts) {
  counts[threadIdx.x % 4] += 1;  // cause: data-race
}
