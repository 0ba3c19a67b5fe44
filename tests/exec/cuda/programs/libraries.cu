// Thrust and CUB against the standard library. Each part prints its name if they agree.

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include <algorithm>
#include <cstdio>
#include <cub/device/device_scan.cuh>
#include <numeric>
#include <vector>

static void report(const char* name, const thrust::device_vector<int>& got, const std::vector<int>& expected) {
  std::vector<int> copy(got.size());
  thrust::copy(got.begin(), got.end(), copy.begin());
  printf("%s%s\n", name, copy == expected ? "" : " is wrong");
}

int main() {
  std::vector<int> host(20'000), expected(host.size());
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = i * 7919 % 1009;
  thrust::device_vector<int> in(host.begin(), host.end()), out(host.size());

  const bool same = thrust::reduce(in.begin(), in.end()) == std::accumulate(host.begin(), host.end(), 0);
  puts(same ? "reduce" : "reduce is wrong");

  thrust::inclusive_scan(in.begin(), in.end(), out.begin());
  std::inclusive_scan(host.begin(), host.end(), expected.begin());
  report("scan", out, expected);

  std::size_t bytes = 0;
  cub::DeviceScan::ExclusiveSum(nullptr, bytes, in.data().get(), out.data().get(), in.size());
  void* scratch;
  cudaMalloc(&scratch, bytes);
  cub::DeviceScan::ExclusiveSum(scratch, bytes, in.data().get(), out.data().get(), in.size());
  cudaFree(scratch);
  std::exclusive_scan(host.begin(), host.end(), expected.begin(), 0);
  report("device-wide scan", out, expected);

  thrust::sort(in.begin(), in.end());
  std::sort(host.begin(), host.end());
  report("sort", in, host);

  // Blocks overwrite what others have read. The second time, each element is stored over itself.
  for (int pass = 0; pass < 2; ++pass) {
    std::generate(expected.begin(), expected.end(), [&, i = 0]() mutable { return i++ / (2 - pass); });
    out = expected;
    out.erase(thrust::unique(out.begin(), out.end()), out.end());
    expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
    report("unique", out, expected);
  }
}
