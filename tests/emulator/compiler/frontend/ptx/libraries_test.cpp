// NVIDIA's own device libraries are correct code of the most demanding kind: none may raise an alarm.

#include <algorithm>
#include <cmath>

#include "tests/emulator/compiler/frontend/ptx/builds.hpp"

namespace kernscope::core::test {
namespace {

using CudaLibraries = NeedsNvrtc;

const std::string kGroups = R"(
  #include <cooperative_groups.h>
  #include <cooperative_groups/reduce.h>
  #include <cooperative_groups/scan.h>
  #include <cooperative_groups/memcpy_async.h>
  namespace cg = cooperative_groups;
)";

TEST_F(CudaLibraries, TilesWiderThanAWarp) {
  const auto out = clean_output(kGroups + R"(
    __global__ void k(int* out) {
      auto tile = cg::tiled_partition<64>(cg::this_thread_block());
      out[threadIdx.x] = cg::reduce(tile, (int)threadIdx.x, cg::plus<int>()) + tile.shfl(threadIdx.x, 1);
    })",
                                "128/128", "out=int[128]");
  EXPECT_EQ(out, tabulate(128, [](int i) { return i < 64 ? 2016 + 1 : 6112 + 65; }));
}

TEST_F(CudaLibraries, CoalescedGroupsInADivergentLoop) {
  const auto out = clean_output(kGroups + R"(
    __global__ void k(int* out) {
      for (int round = 0; round < threadIdx.x % 4; ++round) {
        auto active = cg::coalesced_threads();
        int first = 0;
        if (active.thread_rank() == 0) first = atomicAdd(out, active.size());
        atomicAdd(out + 1, active.shfl(first, 0) + active.thread_rank());
      }
    })",
                                "64/64", "out=int[2]:fill=0");
  EXPECT_THAT(out, ElementsAre(96, 96 * 95 / 2));
}

TEST_F(CudaLibraries, LabelledPartitionsAndScans) {
  const auto out = clean_output(kGroups + R"(
    __global__ void k(int* out) {
      auto part = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), threadIdx.x % 3);
      out[threadIdx.x] = cg::inclusive_scan(part, 1);
    })",
                                "32/32", "out=int[32]");
  EXPECT_EQ(out, tabulate(32, [](int i) { return i / 3 + 1; }));
}

TEST_F(CudaLibraries, AGroupsAsynchronousCopy) {
  const auto out = clean_output(kGroups + R"(
    __global__ void k(int* out, const int* in) {
      __shared__ int tile[96];
      auto block = cg::this_thread_block();
      cg::memcpy_async(block, tile, in, sizeof tile);
      cg::wait(block);
      out[threadIdx.x] = tile[95 - threadIdx.x];
    })",
                                "64/64", "out=int[64] in=int[96]:iota");
  EXPECT_EQ(out, tabulate(64, [](int i) { return 95 - i; }));
}

TEST_F(CudaLibraries, AThreadsPipeline) {
  const auto out = clean_output(R"(
    #include <cuda/pipeline>
    __global__ void k(int* out, const int* in) {
      __shared__ int stage[2][32];
      auto pipe = cuda::make_pipeline();
      int sum = 0;
      for (int step = 0; step <= 4; ++step) {
        pipe.producer_acquire();
        if (step < 4) cuda::memcpy_async(&stage[step % 2][threadIdx.x], in + step * 32 + threadIdx.x, sizeof(int), pipe);
        pipe.producer_commit();
        if (step == 0) continue;
        pipe.consumer_wait();
        sum += stage[(step - 1) % 2][threadIdx.x];
        pipe.consumer_release();
      }
      out[threadIdx.x] = sum;
    })",
                                "32/32", "out=int[32] in=int[128]:iota");
  EXPECT_EQ(out, tabulate(32, [](int i) { return 4 * i + 192; }));
}

TEST_F(CudaLibraries, ALockMadeOfAnAtomicRef) {
  EXPECT_THAT(clean_output(R"(
    #include <cuda/atomic>
    __global__ void k(int* out) {
      cuda::atomic_ref<int, cuda::thread_scope_device> lock(out[0]);
      while (lock.exchange(1, cuda::memory_order_acquire)) {}
      out[1] += 2;
      lock.store(0, cuda::memory_order_release);
    })",
                           "96/48", "out=int[2]:fill=0"),
              ElementsAre(0, 192));
}

TEST_F(CudaLibraries, CubsRadixSort) {
  const auto out = clean_output(R"(
    #include <cub/block/block_radix_sort.cuh>
    __global__ void k(int* out) {
      using Sort = cub::BlockRadixSort<int, 64, 2>;
      __shared__ Sort::TempStorage storage;
      int keys[2] = {int(threadIdx.x * 2 * 37 % 128), int((threadIdx.x * 2 + 1) * 37 % 128)};
      Sort(storage).Sort(keys);
      out[threadIdx.x * 2] = keys[0];
      out[threadIdx.x * 2 + 1] = keys[1];
    })",
                                "64/64", "out=int[128]");
  EXPECT_EQ(out, tabulate(128, [](int i) { return i; }));
}

TEST_F(CudaLibraries, CubsMergeSort) {
  const auto out = clean_output(R"(
    #include <cub/block/block_merge_sort.cuh>
    __global__ void k(int* out) {
      using Sort = cub::BlockMergeSort<int, 32, 2>;
      __shared__ Sort::TempStorage storage;
      int keys[2] = {int(threadIdx.x * 2 * 37 % 64), int((threadIdx.x * 2 + 1) * 37 % 64)};
      Sort(storage).Sort(keys, [](int a, int b) { return a < b; });
      out[threadIdx.x * 2] = keys[0];
      out[threadIdx.x * 2 + 1] = keys[1];
    })",
                                "32/32", "out=int[64]");
  EXPECT_EQ(out, tabulate(64, [](int i) { return i; }));
}

TEST_F(CudaLibraries, CubsReductionsOfPartialTilesAndPairs) {
  const auto out = clean_output(R"(
    #include <cub/block/block_reduce.cuh>
    #include <cub/warp/warp_reduce.cuh>
    __global__ void k(int* out, const int* in, int n) {
      using Pair = cub::KeyValuePair<int, double>;
      __shared__ cub::BlockReduce<int, 96>::TempStorage sums;
      __shared__ cub::BlockReduce<Pair, 96>::TempStorage pairs;
      __shared__ cub::WarpReduce<int, 7>::TempStorage seven;
      int value;
      if (threadIdx.x < n) value = in[threadIdx.x];
      const int sum = cub::BlockReduce<int, 96>(sums).Sum(value, n);
      const Pair best = cub::BlockReduce<Pair, 96>(pairs).Reduce(Pair(threadIdx.x, threadIdx.x * 7 % 96), cub::ArgMax());
      if (threadIdx.x >= 7) return;
      const int few = cub::WarpReduce<int, 7>(seven).Sum(threadIdx.x);
      if (threadIdx.x == 0) out[0] = sum, out[1] = best.key, out[2] = few;
    })",
                                "96/96", "out=int[3] in=int[50]:iota n=50");
  EXPECT_THAT(out, ElementsAre(1225, 41, 21));
}

TEST_F(CudaLibraries, TheMathsLibraryWithHugeArguments) {
  const auto out = clean_output(R"(
    __global__ void k(int* out, double x) {
      const double results[] = {sin(x), cosf(x), tan(x), log(x), pow(x, 0.25), cbrt(x), erf(1 / 3.), tgamma(4.5),
                                fmod(x, 7), atan2(x, -x), j0(2.), expm1f(0.5f)};
      out[threadIdx.x] = lrint(results[threadIdx.x] * 1000);
    })",
                                "12/12", "out=int[12] x=1099511627776");
  const double x = 0x1p40;
  const std::vector<double> results{std::sin(x),     std::cos(x),       std::tan(x),      std::log(x),
                                    1024.,           std::cbrt(x),      std::erf(1 / 3.), std::tgamma(4.5),
                                    std::fmod(x, 7), std::atan2(x, -x), j0(2.),           std::expm1(0.5)};
  EXPECT_EQ(out, tabulate(12, [&](int i) { return static_cast<int>(std::lrint(results[i] * 1000)); }));
}

}  // namespace
}  // namespace kernscope::core::test
