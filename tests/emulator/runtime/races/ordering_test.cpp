// The rules of docs/races.md that turn on how code is written. race_model_test.cpp has the others.

#include <fmt/format.h>

#include "tests/emulator/compiler/frontend/ptx/builds.hpp"
#include "tests/emulator/runtime/races/was_exact.hpp"
#include "tests/support/twins.hpp"

namespace kernscope::core::test {
namespace {

RunSettings strictly(RunSettings settings) {
  settings.backend_options.checks.strict = true;
  return settings;
}

class CudaOrdering : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_NVRTC(); }
};

TEST_F(CudaOrdering, AScopeThatIsTooNarrowIsNamedWithItsMend) {
  EXPECT_THAT(expect_twins(R"(__global__ void k(int* total) {
      if (blockIdx.x == 0) atomicAdd(total, 1);
      if (blockIdx.x == 3) EITHER(atomicMax_block, atomicMax)(total, 1); // finding: data-race
    })",
                           "4/1", "total=int[1]:fill=0", kCuda)
                  .text(),
              HasSubstr("atomicMax_block does not reach block 0; use atomicMax"));
  EXPECT_THAT(expect_twins(R"(__global__ void k(int* flag, int* data) {
      if (blockIdx.x == 0) {
        data[0] = 1; // finding: data-race
        EITHER(__threadfence_block, __threadfence)();
        atomicExch(flag, 1);
      } else {
        while (atomicAdd(flag, 0) == 0) {}
        __threadfence();
        data[1] = data[0];
      }
    })",
                           "2/1", "flag=int[1]:fill=0 data=int[2]", kCuda)
                  .text(),
              HasSubstr("the fence on line 4 does not reach block 1; use __threadfence"));
}

TEST_F(CudaOrdering, AMissingAcquireIsAWarningUnlessTheReadGoesPastTheCache) {
  for (const char* read : {"*(volatile int*)data", "__ldcg(data)", "(__threadfence(), *data)"}) {
    const Finding race = expect_twins(fmt::format(R"(__global__ void k(int* flag, int* data) {{
      if (blockIdx.x == 1) {{
        *data = 1; // finding: data-race
        __threadfence();
        atomicExch(flag, 1);
      }} else {{
        while (atomicAdd(flag, 0) == 0) {{}}
        data[1] = EITHER(*data, {});
      }}
    }})",
                                                  read),
                                      "2/1", "flag=int[1]:fill=0 data=int[2]", kCuda)
                             .finding();
    EXPECT_EQ(race.severity, Severity::Warning);
    EXPECT_THAT(race.message, HasSubstr("does not acquire; put __threadfence() after that atomic"));
  }
}

TEST_F(CudaOrdering, TheReadOnlyCacheIsWrongOnlyForBytesThatWereWrittenBefore) {
  EXPECT_THAT(expect_twins(R"(__global__ void k(int* x) {
      x[threadIdx.x] = __ldg(x + threadIdx.x) + 1; // finding: data-race
      __syncthreads();
      x[8 + threadIdx.x] = __ldg(x + EITHER(0, 4) + threadIdx.x);
    })",
                           "4/4", "x=int[12]:fill=0", kCuda)
                  .text(),
              HasSubstr("line 4 reads through the read-only cache"));
}

TEST_F(CudaOrdering, RestrictedParametersAreReadThroughTheCacheAsOnAGpu) {
  for (const unsigned lanes : {1, 8}) {
    for (const std::string qualifier : {"", "__restrict__"}) {
      RunSettings settings = kCuda;
      settings.backend_options.lanes = lanes;
      LaunchPlan plan =
          plan_for(fmt::format(R"(__global__ void k(const int* {} in, int* out, int* plain, int* sums) {{
        const int i = blockIdx.x * 64 + threadIdx.x;
        out[i] = in[i] + 1;
        __syncthreads();
        sums[i] = plain[i];
        sums[i] += in[i];
      }})",
                               qualifier),
                   "256/64", "in=int[256]:fill=0 out=int[256] plain=int[256]:fill=0 sums=int[256]", settings);
      EXPECT_EQ(run_plan(plan, settings).text(), "");
      auto& arguments = plan.launches.at(0).arguments;
      arguments[1].value = arguments[2].value = arguments[0].value;
      const KernelRun aliased = run_plan(plan, settings);
      EXPECT_EQ(aliased.findings().size(), qualifier.empty() ? 0U : 1U) << aliased.text();
      if (!qualifier.empty())
        EXPECT_THAT(aliased.text(), HasSubstr("line 6 reads through the read-only cache"));
    }
  }
}

TEST_F(CudaOrdering, AReadIsOverOnceABarrierAndAPolledFlagSaySo) {
  // The third block hears of the first only through a vote of the second's lanes.
  const std::string source = R"(__global__ void k(int* x, volatile int* flags) {
      const int block = blockIdx.x, lane = threadIdx.x;
      const int own = x[block * 32 + lane];
      BARRIER;
      if (block != 0 && lane == 5) while (!flags[block - 1]) {}
      VOTE;
      if (lane == 0) flags[block] = 1;
      __syncthreads();
      if (block == 2) x[lane] = own + 1;
    })";
  const auto races = [&](const char* barrier, const char* vote, bool is_strict) {
    RunSettings settings = kCuda;
    settings.options = fmt::format("-DBARRIER={} -DVOTE={}", barrier, vote);
    settings.backend_options.checks.strict = is_strict;
    return run_kernel(source, "96/32", "x=int[96]:fill=0 flags=int[3]:fill=0", settings).findings();
  };
  EXPECT_THAT(races("__syncthreads()", "__any_sync(~0u,1)", false), IsEmpty());
  EXPECT_THAT(races("__syncthreads()", "__any_sync(~0u,1)", true), ElementsAre("data-race at 9"));
  EXPECT_THAT(races("__syncthreads()", "0", false), ElementsAre("data-race at 9"));
  EXPECT_THAT(races("0", "__any_sync(~0u,1)", false), ElementsAre("data-race at 9"));
}

TEST_F(CudaOrdering, OnlyALibrarysHarmlessRacesAreExcused) {
  const auto count = [](const char* file, const char* body) {
    const std::string source =
        fmt::format("#line 1 \"{}\"\n__global__ void k(int* x) {{ __shared__ int s[1]; {} }}", file, body);
    return run_kernel(source, "4/2", "x=int[8]:iota", kCuda).findings().size();
  };
  for (const auto& [harmless, harmful] :
       {std::pair("int* p = x + blockIdx.x * 2 + threadIdx.x; *p = *p; p[4] = x[1];",
                  "int* p = x + blockIdx.x * 2 + threadIdx.x; *p = *p + 1; p[4] = x[1];"),
        {"*s = threadIdx.x; __syncthreads(); if (threadIdx.x == 0) { *s = 1; x[blockIdx.x] = *s; }",
         "*s = threadIdx.x; __syncthreads(); if (threadIdx.x == 0) x[blockIdx.x] = *s;"}}) {
    EXPECT_EQ(count("/usr/local/cuda-13.0/include/some_library.h", harmless), 0U) << harmless;
    EXPECT_EQ(count("/usr/local/cuda-13.0/include/some_library.h", harmful), 1U) << harmful;
    EXPECT_EQ(count("own.cu", harmless), 1U) << harmless;
  }
}

TEST_F(CudaOrdering, AStoreOfAConstantNeedsItsAcquireToo) {
  const KernelRun run = expect_twins(R"(__global__ void k(int* data, int* flag, int* out) {
      if (blockIdx.x == 0) {
        *data = 1; // finding: data-race
        __threadfence();
        atomicExch(flag, 1);
        return;
      }
      while (!atomicAdd(flag, 0)) {}
      EITHER(, __threadfence());
      *out = *data;
    })",
                                     "2/1", "data=int[1] flag=int[1]:fill=0 out=int[1]", kCuda);
  EXPECT_EQ(run.finding().severity, Severity::Warning);
}

TEST_F(CudaOrdering, TilesOfSeveralWarpsAreClean) {
  const KernelRun run = run_kernel(R"(#include <cooperative_groups.h>
    #include <cooperative_groups/reduce.h>
    namespace cg = cooperative_groups;
    __global__ void k(int* sums) {
      sums[threadIdx.x] = cg::reduce(cg::tiled_partition<128>(cg::this_thread_block()), 1, cg::plus<int>());
    })",
                                   "256/256", "sums=int[256]", kCuda);
  EXPECT_EQ(run.text(), "");
  EXPECT_THAT(run.values<int>("sums"), Each(128));
}

TEST_F(CudaOrdering, OnlyCollectivesMayReuseAWordAfterAShuffle) {
  const auto run = [](const char* body, RunSettings settings) {
    settings.options = "-arch=compute_75";
    settings.backend_options.shows_lanes = true;
    return run_kernel(fmt::format(R"(#include <cooperative_groups.h>
      #include <cooperative_groups/memcpy_async.h>
      #include <cooperative_groups/reduce.h>
      #include <cooperative_groups/scan.h>
      namespace cg = cooperative_groups;
      __global__ void k(int* out) {{
        __shared__ cg::block_tile_memory<128> scratch;
        __shared__ int own[128];
        const auto block = cg::this_thread_block(scratch);
        const auto tile = cg::tiled_partition<128>(block);
        const auto warp = cg::tiled_partition<32>(block);
        int id = threadIdx.x, first = id / 32 * 32;
        own[id] = id;
        block.sync();
        {}
      }})",
                                  body),
                      "128/128", "out=int[128]:iota", settings);
  };
  const char* in_a_row = "out[id] = cg::inclusive_scan(tile, cg::reduce(tile, id, cg::plus<int>()));";
  const KernelRun clean = run(in_a_row, kCuda);
  EXPECT_EQ(clean.text(), "");
  EXPECT_FALSE(was_exact(clean));
  EXPECT_THAT(run(in_a_row, strictly(kCuda)).findings(), Contains("data-race at 15"));
  for (const char* mistake :
       {"own[id] = cg::reduce(warp, own[id ^ 1], cg::plus<int>());",
        "cg::reduce_store_async(cg::tiled_partition<16>(warp), own + first, id, cg::plus<int>());",
        "int v = cg::reduce(warp, own[id ^ 1], cg::plus<int>()); out[id] = v;"
        "cg::memcpy_async(warp, own + first, out + first, 128);"})
    EXPECT_THAT(run(mistake, kCuda).findings(), Contains("data-race at 15")) << mistake;
}

TEST_F(CudaOrdering, AShuffleSharesALanesAcquireOfSharedMemory) {
  const std::string source = R"(__global__ void k(int* out) {
      __shared__ int data, flag;
      if (threadIdx.x == 0) flag = 0;
      __syncthreads();
      if (threadIdx.x == 0) {
        data = *out; // finding: data-race
        __threadfence_block();
        atomicExch(&flag, 1);
      }
      if (threadIdx.x < 32) return;
      int seen = 0;
      while (threadIdx.x == 32 && !(seen = atomicAdd(&flag, 0))) {}
      __threadfence_block();
      seen = EITHER(1, __shfl_sync(~0u, seen, 0));
      out[threadIdx.x] = seen * data;
    })";
  expect_twins(source, "64/64", "out=int[64]:fill=1", kCuda);
  RunSettings settings = strictly(kCuda);
  settings.options = "-DEITHER(a,b)=b";
  EXPECT_TRUE(as_marked(run_kernel(source, "64/64", "out=int[64]:fill=1", settings)));
}

TEST(Ordering, ALoadMaySeedASwapThroughAUnion) {
  expect_twins(R"(kernel void k(global float* sum, global float* out) {
      union { uint bits; float value; } old, next;
      do {
        old.value = *sum;
        next.value = old.value + 1;
        EITHER(out[get_global_id(0)] = next.value, );
      } while (atomic_cmpxchg((volatile global uint*)sum, old.bits, next.bits) != old.bits); // finding: data-race
    })",
               "8/4", "sum=float[1]:fill=0 out=float[8]");
}

TEST_F(CudaOrdering, LockstepIsAnErrorButGivesAConvergedWarpsValues) {
  const KernelRun run = run_kernel(R"(__global__ void k(int* sum) {
      __shared__ volatile int part[64];
      part[threadIdx.x] = threadIdx.x;
      __syncthreads();
      if (threadIdx.x < 32) {
        for (int d = 32; d > 0; d /= 2) part[threadIdx.x] += part[threadIdx.x ^ d]; // finding: data-race
      }
      if (threadIdx.x == 0) *sum = part[0];
    })",
                                   "64/64", "sum=int[1]", kCuda);
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.text(), AllOf(HasSubstr("error"), HasSubstr("no __syncwarp or __syncthreads")));
  EXPECT_THAT(run.values<int>("sum"), ElementsAre(63 * 32));
}

TEST_F(CudaOrdering, ThreadsThatSkipABarrierMayOnlyReturn) {
  EXPECT_EQ(expect_twins(R"(__global__ void k(int* out) {
      if (threadIdx.x < 40) {
        __syncthreads(); // finding: barrier-divergence
      } else {
        MEND(return);
      }
      out[threadIdx.x] = 1;
    })",
                         "64/64", "out=int[64]", kCuda)
                .finding()
                .severity,
            Severity::Warning);
}

TEST_F(CudaOrdering, ABarrierThatOneWarpReachesWhileAnotherSpinsIsPassedOnce) {
  EXPECT_EQ(run_kernel(R"(__global__ void k(int* flag) {
      if (threadIdx.x == 33) atomicExch(flag, 1);
      if (threadIdx.x == 0) while (atomicAdd(flag, 0) == 0) {}
      __syncthreads();
      __syncwarp();
      if (threadIdx.x < 32) asm volatile("bar.arrive 1, 64;");
      else asm volatile("bar.sync 1, 64;");
      __syncthreads();
    })",
                       "64/64", "flag=int[1]:fill=0", kCuda)
                .text(),
            "");
}

TEST_F(CudaOrdering, ByTheLetterEvenTheFirstToTakeALockMustAcquire) {
  const std::string source = R"(__global__ void k(int* lock, int* data) {
      while (atomicCAS(lock, 0, 1) != 0) {}
      if (EITHER(blockIdx.x == 1, true)) __threadfence();
      *data = blockIdx.x; // finding: data-race
      __threadfence();
      atomicExch(lock, 0);
    })";
  expect_twins(source, "2/1", "lock=int[1]:fill=0 data=int[1]", strictly(kCuda));
}

TEST(Ordering, AReadThatWasUsedBeforeABarrierOfTheWrongSpaceIsAWarning) {
  const auto severity_with = [](const char* before, const char* after) {
    return expect_twins(fmt::format(R"(kernel void k(global int* x) {{
      local int tile[64];
      int i = get_local_id(0), value = x[63 - i];
      {}
      barrier(CLK_LOCAL_MEM_FENCE MEND(| CLK_GLOBAL_MEM_FENCE));
      x[i] = {}; // finding: data-race
    }})",
                                    before, after),
                        "64/64", "x=int[64]:iota")
        .finding()
        .severity;
  };
  EXPECT_EQ(severity_with("tile[i] = value;", "tile[i ^ 1]"), Severity::Warning);
  EXPECT_EQ(severity_with("", "value"), Severity::Error);
}

TEST(Ordering, ALoadThatIsNeverUsedOrOnlySeedsASwapRacesOnlyByTheLetter) {
  for (const char* body :
       {"int unused = x[0] + 1; x[get_global_id(0)] = 2;",
        "int seen = *x, guess; do { guess = seen; seen = atomic_cmpxchg(x, guess, guess + 1); } "
        "while (seen != guess);"}) {
    const std::string source = fmt::format("kernel void k(global int* x) {{ {} }}", body);
    EXPECT_EQ(run_kernel(source, "8/4", "x=int[8]:fill=0").text(), "");
    EXPECT_THAT(run_kernel(source, "8/4", "x=int[8]:fill=0", strictly({})).findings(),
                ElementsAre("data-race at 1"));
  }
}

TEST(Ordering, AWorkItemNeedsAFenceToReadItsOwnWriteToAnImage) {
  expect_twins(R"(kernel void k(read_write image2d_t image, global float* out) {
      int2 at = (int2)(get_global_id(0), 0);
      write_imagef(image, at, 1); // finding: data-race
      MEND(atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item));
      out[at.x] = read_imagef(image, at).x;
    })",
               "8/8", "image=float[1,8]:fill=0 out=float[8]", kOpenCL3);
}

TEST(Ordering, OpenCLsLetterWantsEqualScopes) {
  const std::string source = R"(kernel void k(global atomic_int* n) {
      if (get_local_id(0) == 0) atomic_fetch_add_explicit(n, 1, memory_order_relaxed, memory_scope_device);
      else atomic_fetch_add_explicit(n, 1, memory_order_relaxed, memory_scope_work_group);
    })";
  EXPECT_EQ(run_kernel(source, "2/2", "n=int[1]:fill=0", kOpenCL3).text(), "");
  EXPECT_THAT(run_kernel(source, "2/2", "n=int[1]:fill=0", strictly(kOpenCL3)).text(),
              HasSubstr("the same memory scope"));
}

}  // namespace
}  // namespace kernscope::core::test
