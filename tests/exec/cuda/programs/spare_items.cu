// Library kernels that leave some of their own variables unset. The argument names a mistake of ours.

#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>

#include <cstdio>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <numeric>
#include <string>
#include <vector>

constexpr int kCount = 10000;  // A full tile, and part of another.

struct ReadsTooFar {
  __device__ bool operator()(int key) const {
    bool answers[2];
    answers[key / kCount] = true;
    return answers[key % 2];
  }
};

int main(int, char** argv) {
  const std::string mistake = argv[1];
  std::vector<int> host(kCount);
  std::iota(host.rbegin(), host.rend(), 0);
  int *keys, *sorted, *common, *edges;
  for (int** array : {&keys, &sorted, &common, &edges}) cudaMalloc(array, kCount * sizeof(int));
  const int bounds[] = {0, kCount};
  cudaMemcpy(edges, bounds, sizeof bounds, cudaMemcpyHostToDevice);
  cudaMemcpy(keys, host.data(), (kCount - (mistake == "short copy")) * sizeof(int), cudaMemcpyHostToDevice);

  std::size_t bytes = 0;
  void* scratch;
  cub::DeviceSegmentedRadixSort::SortKeys(nullptr, bytes, keys, sorted, kCount, 1, edges, edges + 1, 0, 14);
  cudaMalloc(&scratch, bytes);
  cub::DeviceSegmentedRadixSort::SortKeys(scratch, bytes, keys, sorted, kCount, 1, edges, edges + 1, 0, 14);

  const int* other = mistake == "wrong array" ? edges : sorted + kCount / 20;
  const int* end = thrust::set_intersection(thrust::device, sorted, sorted + kCount, other, other + 3, common);
  cudaMemcpy(host.data(), common, 2 * sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d from %d\n", static_cast<int>(end - common), host[0]);
  if (mistake == "functor") thrust::count_if(thrust::device, keys, keys + kCount, ReadsTooFar());
  for (void* array : std::vector<void*>{keys, sorted, common, edges, scratch}) cudaFree(array);
}
