// A large kernel updates half of an array before any stream is made. With an argument, a copy then overlaps that half.
#include <cstdio>

constexpr int kHalf = 1 << 19;

__global__ void twice(int* data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

int main(int argc, char**) {
  int *data, last = 1;
  cudaMalloc(&data, 2 * kHalf * sizeof(int));
  cudaMemset(data, 0, 2 * kHalf * sizeof(int));
  cudaDeviceSynchronize();
  twice<<<kHalf / 256, 256>>>(data);
  cudaStream_t stream;
#ifdef WITH_PRIORITY
  cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, 0);
#else
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
#endif
  cudaMemcpyAsync(&last, data + kHalf - (argc > 1), sizeof last, cudaMemcpyDeviceToHost, stream);
  std::puts(last == 0 ? "ok" : "wrong");
  cudaDeviceReset();
}
