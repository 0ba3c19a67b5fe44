// Barriers, warp collectives, asynchronous copies, and what they order.

#include "tests/emulator/compiler/frontend/ptx/builds.hpp"

namespace kernscope::core::test {
namespace {

using CudaSync = NeedsNvrtc;

const std::string kNamedBarriers = R"(
  #define ARRIVE(id, count) asm volatile("bar.arrive " #id ", " #count ";" ::: "memory")
  #define SYNC(id, count) asm volatile("bar.sync " #id ", " #count ";" ::: "memory")
)";

TEST_F(CudaSync, NamedBarriersPassWorkFromAProducerWarpToAConsumer) {
  const auto out = clean_output(kNamedBarriers + R"(
    __global__ void k(int* out, int rounds) {
      __shared__ int slot[32];
      const int lane = threadIdx.x % 32;
      int sum = 0;
      if (threadIdx.x < 32) {
        for (int i = 0; i < rounds; ++i) { if (i > 0) SYNC(2, 64); slot[lane] = i * lane; ARRIVE(1, 64); }
      } else if (threadIdx.x < 64) {
        for (int i = 0; i < rounds; ++i) { SYNC(1, 64); sum += slot[31 - lane]; if (i + 1 < rounds) ARRIVE(2, 64); }
        out[lane] = sum;
      }
    })",
                                "96/96", "out=int[32] rounds=4");
  EXPECT_EQ(out, tabulate(32, [](int lane) { return 6 * (31 - lane); }));
}

TEST_F(CudaSync, ArrivingOrdersOnlyWhatCameBefore) {
  expect_cuda_twins(kNamedBarriers + R"(
    __global__ void k(int* out) {
      __shared__ volatile int slot[32];
      if (threadIdx.x < 32) {
        slot[threadIdx.x] = 0;
        EITHER(ARRIVE(1, 64), );
        slot[threadIdx.x] = 1;  // finding: data-race
        MEND(ARRIVE(1, 64));
      } else {
        SYNC(1, 64);
        out[threadIdx.x - 32] = slot[threadIdx.x - 32];
      }
    })",
                    "64/64", "out=int[32]");
}

TEST_F(CudaSync, ANamedBarrierThatTooFewReachIsReported) {
  expect_cuda_twins(kNamedBarriers + R"(
    __global__ void k() {
      if (threadIdx.x < EITHER(32, 64)) SYNC(1, 64);  // finding: barrier-divergence
    })",
                    "96/96", "");
}

TEST_F(CudaSync, SyncwarpOrdersAWarpsSharedAccesses) {
  const KernelRun run = expect_cuda_twins(R"(
    __global__ void k(int* out) {
      __shared__ volatile int values[64];
      values[threadIdx.x] = 0;
      __syncthreads();
      values[threadIdx.x] = threadIdx.x;  // finding: data-race
      MEND(__syncwarp());
      out[threadIdx.x] = values[threadIdx.x ^ 1];
    })",
                                          "64/64", "out=int[64]");
  EXPECT_THAT(run.text(), HasSubstr("__syncwarp"));
}

TEST_F(CudaSync, SyncwarpOrdersNeitherOtherWarpsNorLanesOutsideItsMask) {
  for (const char* distance : {"16", "32"}) {
    expect_cuda_twins("#define FAR " + std::string(distance) + R"(
      __global__ void k(int* out) {
        __shared__ volatile int values[64];
        values[threadIdx.x] = 0;
        __syncthreads();
        values[threadIdx.x] = threadIdx.x;  // finding: data-race
        __syncwarp(threadIdx.x & 16 ? 0xffff0000 : 0xffff);
        out[threadIdx.x] = values[threadIdx.x ^ EITHER(FAR, 8)];
      })",
                      "64/64", "out=int[64]");
  }
}

TEST_F(CudaSync, CollectivesMeetFromDifferentBranches) {
  const auto out = clean_output(R"(
    __global__ void k(int* out) {
      if (threadIdx.x % 2) out[threadIdx.x] = __shfl_xor_sync(~0u, threadIdx.x, 1) * 2;
      else out[threadIdx.x] = -__shfl_xor_sync(~0u, threadIdx.x * 10, 1);
    })",
                                "32/32", "out=int[32]");
  EXPECT_EQ(out, tabulate(32, [](int i) { return i % 2 == 1 ? (i - 1) * 20 : -(i + 1); }));
}

TEST_F(CudaSync, EachLaneCanShuffleFromEachOther) {
  // In the first block all warps shuffle at once, and in the second only one.
  const auto out = clean_output(R"(
    __global__ void k(int* out) {
      const int i = blockIdx.x * 96 + threadIdx.x;
      for (int step = 0; step < 32; ++step) {
        const bool shuffles = blockIdx.x == 0 || threadIdx.x / 32 == 1;
        out[i * 32 + step] = shuffles ? __shfl_sync(~0u, ~i, i * 5 + step) : 0;
      }
    })",
                                "192/96", "out=int[6144]");
  EXPECT_EQ(out, tabulate(6144, [](int at) {
              const int i = at / 32;
              return i < 96 || i / 32 == 4 ? ~(i / 32 * 32 + (i * 5 + at % 32) % 32) : 0;
            }));
}

TEST_F(CudaSync, APartialLastWarpVotesWithAFullMask) {
  const auto out = clean_output(R"(
    __global__ void k(int* out) {
      const unsigned present = __ballot_sync(~0u, true);
      out[threadIdx.x] = __popc(present) + 100 * __reduce_add_sync(present, 1) + (__activemask() >> threadIdx.x % 32 & 1);
    })",
                                "40/40", "out=int[40]");
  EXPECT_EQ(out, tabulate(40, [](int i) { return i < 32 ? 3233 : 809; }));
}

TEST_F(CudaSync, AMaskThatNamesALaneAtABarrierIsMisuse) {
  const KernelRun run = run_kernel(R"(
    __global__ void k(int* out) {
      if (threadIdx.x < 16) out[threadIdx.x] = __any_sync(~0u, threadIdx.x);
      __syncthreads();
      out[threadIdx.x] = 1;
    })",
                                   "32/32", "out=int[32]", kCuda);
  EXPECT_THAT(run.findings(), ElementsAre("collective-misuse at 3")) << run.text();
}

TEST_F(CudaSync, AShuffleFromAnExitedLaneMattersOnlyIfItsValueIsUsed) {
  expect_cuda_twins(R"(
    __global__ void k(int* out) {
      if (threadIdx.x >= 20) return;
      const int next = __shfl_down_sync(0xfffff, threadIdx.x, 1);  // finding: collective-misuse
      if (threadIdx.x < EITHER(20, 19)) out[threadIdx.x] = next;
    })",
                    "32/32", "out=int[32]");
}

TEST_F(CudaSync, LanesOfOneWarpMayWaitForEachOther) {
  EXPECT_THAT(clean_output(R"(
    __global__ void k(int* out) {
      while (atomicAdd(out, 0) != 31 - threadIdx.x) {}
      __threadfence();
      out[1] = out[1] * 3 % 1000 + 1;
      __threadfence();
      atomicAdd(out, 1);
    })",
                           "32/32", "out=int[2]:fill=0"),
              ElementsAre(32, 920));
}

TEST_F(CudaSync, WaitingForAFlagThatNobodySetsIsAHang) {
  const KernelRun run = run_kernel(R"(
    __global__ void k(volatile int* flag) {
      while (*flag == 0) __nanosleep(100);  // finding: hang
    })",
                                   "64/32", "flag=int[1]:fill=0", kCuda);
  EXPECT_TRUE(as_marked(run));
}

TEST_F(CudaSync, ABlocksFenceDoesNotPublishToAnotherBlock) {
  expect_cuda_twins(R"(
    __global__ void k(int* data, int* flag, int* out) {
      if (blockIdx.x == 0) {
        *data = 5;  // finding: data-race
        EITHER(__threadfence_block(), __threadfence());
        atomicExch(flag, 1);
      } else {
        while (atomicAdd(flag, 0) == 0) {}
        __threadfence();
        *out = *data;
      }
    })",
                    "2/1", "data=int[1]:fill=0 flag=int[1]:fill=0 out=int[1]");
}

TEST_F(CudaSync, AnAsynchronousCopyMustBeWaitedFor) {
  const KernelRun run = run_kernel(R"(
    #include <cuda_pipeline.h>
    __global__ void k(int* out, const int* in) {
      __shared__ int tile[32];
      __pipeline_memcpy_async(tile + threadIdx.x, in + threadIdx.x, 4);
      __pipeline_commit();
      __syncthreads();
      out[threadIdx.x] = tile[31 - threadIdx.x] + 1;
      __pipeline_wait_prior(0);
    })",
                                   "32/32", "out=int[32] in=int[32]:iota", kCuda);
  EXPECT_THAT(run.findings(), Contains("data-race at 5")) << run.text();
}

TEST_F(CudaSync, AnAsynchronousCopyReadsItsSourceUntilTheWait) {
  for (const std::string wait : {"", "__pipeline_wait_prior(0);"}) {
    const KernelRun run = run_kernel(R"(
      #include <cuda_pipeline.h>
      __global__ void k(int* data) {
        __shared__ int tile[32];
        __pipeline_memcpy_async(tile + threadIdx.x, data + threadIdx.x, 4);
        __pipeline_commit(); )" + wait + R"(
        __syncthreads();
        data[31 - threadIdx.x] = threadIdx.x;
        __pipeline_wait_prior(0);
      })",
                                     "32/32", "data=int[32]:iota", kCuda);
    EXPECT_EQ(run.findings(), std::vector<std::string>(wait.empty() ? 1 : 0, "data-race at 8")) << run.text();
  }
}

TEST_F(CudaSync, AnAsynchronousCopyIsBoundsChecked) {
  expect_cuda_twins(R"(
    #include <cuda_pipeline.h>
    __global__ void k(int* out, const int* in) {
      __shared__ int tile[32];
      __pipeline_memcpy_async(tile + threadIdx.x, in + threadIdx.x EITHER(+1, ), 4);  // finding: out-of-bounds
      __pipeline_commit();
      __pipeline_wait_prior(0);
      out[threadIdx.x] = tile[threadIdx.x] + 1;
    })",
                    "32/32", "out=int[32] in=int[32]:iota");
}

}  // namespace
}  // namespace kernscope::core::test
