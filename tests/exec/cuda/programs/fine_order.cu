// Its argument names what it does.
#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <cstdio>
#include <string>

__global__ void set(int* out, int index = 0) { out[index] = 1; }

int main(int, char** argv) {
  const std::string name = argv[1];
  int *data, *idle, value = 1;
  cudaStream_t streams[2];
  cudaMalloc(&data, 1 << 20);
  cudaStreamCreate(&streams[0]);
  cudaStreamCreateWithFlags(&streams[1], cudaStreamNonBlocking);
  if (name == "null-stream") {
    set<<<1, 1>>>(data);
    set<<<1, 1, 0, streams[0]>>>(data);
  } else if (name == "small-upload") {
    cudaMemcpy(data, &value, sizeof value, cudaMemcpyHostToDevice);
    set<<<1, 1, 0, streams[1]>>>(data);
  } else if (name.find("-allocation") != std::string::npos) {
    set<<<1, 1, 0, streams[0]>>>(data);
    cudaMalloc(&idle, 4);
    set<<<1, 1, 0, streams[1]>>>(data);
    if (name == "freed-allocation") cudaFree(idle);
    if (name == "used-allocation") set<<<1, 1, 0, streams[1]>>>(idle);
  } else if (name == "late-write" || name == "late-read") {
    // The close watch has no time left when the system call comes.
    int* pinned;
    cudaMallocHost(&pinned, 1 << 14);
    cudaMemset(pinned, 0, 1 << 14);
    cudaMemsetAsync(data, 0, 1 << 14, streams[0]);
    const bool saves = name == "late-write";
    const int file = open("/dev/zero", O_RDWR);
    for (int i = 0; i < 3000; ++i)
      cudaMemcpyAsync(saves ? pinned : data, saves ? data : pinned, 1 << 14, cudaMemcpyDefault, streams[0]);
    std::printf("%zd\n", saves ? write(file, pinned, 4) : read(file, pinned, 4));
  } else {
    // Nothing waits, and each launch touches other bytes.
    long long before = 0;
    for (int i = 0; i < 100000; ++i) {
      if (i == 60000) before = mallinfo2().uordblks;
      set<<<1, 1, 0, streams[i % 2]>>>(data, i * 7919 % 100000);
    }
    std::printf("%lld\n", static_cast<long long>(mallinfo2().uordblks) - before);
  }
  cudaDeviceReset();
}
