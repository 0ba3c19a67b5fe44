// Correct uses of the Runtime API. Each part prints its name if its results are right.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <thread>
#include <vector>

namespace cg = cooperative_groups;

#define CHECK(condition) \
  if (!(condition)) printf("line %d fails: %s\n", __LINE__, cudaGetErrorName(cudaGetLastError())), exit(9)
#define OK(call) CHECK((call) == cudaSuccess)

struct Span {
  int* values;
  int count;
};

__constant__ int factor;

__global__ void scale(Span span) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < span.count) span.values[i] *= factor;
}

void streams() {
  constexpr int kHalf = 1000;
  int *host, *device, three = 3, calls = 0;
  cudaStream_t stream[2];
  cudaEvent_t done;
  OK(cudaMallocHost(&host, 2 * kHalf * sizeof(int)));
  OK(cudaMalloc(&device, 2 * kHalf * sizeof(int)));
  OK(cudaMemcpyToSymbol(factor, &three, sizeof three));
  OK(cudaDeviceSynchronize());
  OK(cudaEventCreate(&done));
  std::iota(host, host + 2 * kHalf, 0);
  for (int part = 0; part < 2; ++part) {
    OK(cudaStreamCreateWithFlags(&stream[part], cudaStreamNonBlocking));
    int* own = device + part * kHalf;
    OK(cudaMemcpyAsync(own, host + part * kHalf, kHalf * sizeof(int), cudaMemcpyHostToDevice, stream[part]));
    scale<<<4, 256, 0, stream[part]>>>({own, kHalf});
  }
  OK(cudaEventRecord(done, stream[0]));
  OK(cudaStreamWaitEvent(stream[1], done));
  OK(cudaMemcpyAsync(host, device, 2 * kHalf * sizeof(int), cudaMemcpyDeviceToHost, stream[1]));
  OK(cudaLaunchHostFunc(stream[1], [](void* count) { ++*static_cast<int*>(count); }, &calls));
  OK(cudaStreamSynchronize(stream[1]));
  CHECK(calls == 1 && host[1] == 3 && host[1999] == 5997);
  for (cudaStream_t one : stream) OK(cudaStreamDestroy(one));
  OK(cudaEventDestroy(done));
  OK(cudaFree(device));
  OK(cudaFreeHost(host));
}

struct Node {
  Node* next;
  int value;
};

__managed__ int visited = 10;

__global__ void walk(Node* node, int* sum) {
  for (; node != nullptr; node = node->next) *sum += node->value, ++visited;
}

void managed() {
  Node* list = nullptr;
  for (int value = 1; value <= 4; ++value) {
    Node* node;
    OK(cudaMallocManaged(&node, sizeof(Node)));
    *node = {list, value};
    list = node;
  }
  int* sum;
  OK(cudaHostAlloc(&sum, sizeof(int), cudaHostAllocMapped));
  *sum = 100;
  ++visited;
  OK(cudaMemPrefetchAsync(list, sizeof(Node), {cudaMemLocationTypeDevice, 0}, 0));
  walk<<<1, 1>>>(list, sum);
  walk<<<1, 1>>>(list->next, &visited);
  OK(cudaDeviceSynchronize());
  CHECK(*sum == 110 && visited == 24);
  while (Node* node = list) {
    list = node->next;
    OK(cudaFree(node));
  }
  OK(cudaFreeHost(sum));
}

__global__ void normalise(int* values, int* sums) {
  const cg::grid_group grid = cg::this_grid();
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int sum = cg::reduce(warp, values[grid.thread_rank()], cg::plus<int>());
  if (warp.thread_rank() == 0) sums[grid.thread_rank() / 32] = sum;
  grid.sync();
  int total = 0;
  for (int i = 0; i < grid.size() / 32; ++i) total += sums[i];
  values[grid.thread_rank()] -= total;
}

void cooperative() {
  std::vector<int> host(512, 2);
  int *values, *sums;
  OK(cudaMallocAsync(&values, 512 * sizeof(int), 0));
  OK(cudaMalloc(&sums, 16 * sizeof(int)));
  OK(cudaMemcpy(values, host.data(), 512 * sizeof(int), cudaMemcpyHostToDevice));
  void* arguments[] = {&values, &sums};
  for (int launch = 0; launch < 2; ++launch) OK(cudaLaunchCooperativeKernel(normalise, 8, 64, arguments));
  OK(cudaMemcpy(host.data(), values, 512 * sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(host[0] == 1022 * 511 && host[511] == host[0]);
  OK(cudaFreeAsync(values, 0));
  OK(cudaFree(sums));
}

__global__ void number_rows(cudaPitchedPtr volume) {
  char* row = static_cast<char*>(volume.ptr) + (blockIdx.y * volume.ysize + blockIdx.x) * volume.pitch;
  reinterpret_cast<int*>(row)[threadIdx.x] += 100 * blockIdx.y + 10 * blockIdx.x + threadIdx.x;
}

void pitched() {
  int host[2][3][5];
  cudaMemcpy3DParms copy{};
  copy.extent = make_cudaExtent(sizeof host[0][0], 3, 2);
  copy.dstPtr = make_cudaPitchedPtr(host, sizeof host[0][0], 5, 3);
  copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMalloc3D(&copy.srcPtr, copy.extent));
  OK(cudaMemset3D(copy.srcPtr, 0, copy.extent));
  number_rows<<<dim3(3, 2), 5>>>(copy.srcPtr);
  OK(cudaMemcpy3D(&copy));
  CHECK(host[1][2][4] == 124 && host[0][1][0] == 10);
  OK(cudaFree(copy.srcPtr.ptr));
}

void threads() {
  const auto work = [] {
    int value = 5;
    int* device;
    OK(cudaMalloc(&device, sizeof value));
    OK(cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice));
    scale<<<1, 1, 0, cudaStreamPerThread>>>({device, 1});
    OK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    CHECK(value == 15);
    OK(cudaFree(device));
  };
  std::thread other(work);
  work();
  other.join();
}

int main() {
  streams(), puts("streams");
  managed(), puts("managed");
  cooperative(), puts("cooperative");
  pitched(), puts("pitched");
  threads(), puts("threads");
}
