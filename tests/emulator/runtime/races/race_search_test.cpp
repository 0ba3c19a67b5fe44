// Launches that are too large for the exact detector to take whole.

#include <fmt/format.h>

#include "model/launch_file/launch_file.hpp"
#include "tests/emulator/compiler/frontend/ptx/builds.hpp"
#include "tests/emulator/runtime/races/was_exact.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/twins.hpp"

namespace kernscope::core::test {
namespace {

RunSettings on_threads(unsigned threads, RunSettings settings = {}) {
  settings.backend_options.threads = threads;
  settings.backend_options.shows_lanes = true;
  return settings;
}

class SynchronisedKernel : public testing::TestWithParam<std::tuple<const char*, const char*>> {};

TEST_P(SynchronisedKernel, IsClearedInParallelButNotWithoutItsSynchronisation) {
  const auto [name, needed] = GetParam();
  LaunchPlan plan = read_launch_file(project_file(fmt::format("tests/bench/races/{}.toml", name)));
  if (plan.source.path.extension() == ".cu") SKIP_WITHOUT_NVRTC();
  const KernelRun clean = run_plan(plan, on_threads(3));
  EXPECT_EQ(clean.text(), "");
  EXPECT_FALSE(was_exact(clean));
  plan.source.options += fmt::format(" -D{}(...)=", needed);
  EXPECT_THAT(run_plan(plan, on_threads(3)).findings(), Contains(HasSubstr("data-race")));
}

INSTANTIATE_TEST_SUITE_P(Bench, SynchronisedKernel,
                         testing::Values(std::tuple("look-back", "mem_fence"),
                                         std::tuple("last-group", "mem_fence"),
                                         std::tuple("warp-reduce", "__syncwarp"),
                                         std::tuple("grid-barrier", "__threadfence")));

TEST(RaceSearch, NamedBarriersAndTilesAreClearedInParallel) {
  SKIP_WITHOUT_NVRTC();
  for (const char* meet : {R"(asm volatile("bar.sync %0, 64;" :: "r"(1 + threadIdx.x / 64) : "memory"))",
                           "__syncwarp(0xffu << (threadIdx.x & 24))"}) {
    const std::string source = fmt::format(R"(__global__ void k(int* out) {{
      __shared__ int tile[128];
      tile[threadIdx.x] = 1; // finding: data-race
      {};
      out[blockIdx.x * 128 + threadIdx.x] = tile[threadIdx.x ^ EITHER(64, 7)];
    }})",
                                           meet);
    expect_twins(source, "32768/128", "out=int[32768]", on_threads(3, kCuda));
    EXPECT_FALSE(
        was_exact(run_kernel(source, "32768/128", "out=int[32768]",
                             on_threads(3, {.options = "-DEITHER(a,b)=b", .file_name = "kernel.cu"}))));
  }
}

TEST(RaceSearch, ARaceIsNamedFromAFewGroupsAndTheResultsStand) {
  const LaunchPlan plan = plan_for(R"(kernel void k(global int* x) {
      local int tile[64];
      tile[get_local_id(0)] = 1; // finding: data-race
      if (get_group_id(0) < 700) barrier(CLK_LOCAL_MEM_FENCE);
      x[get_global_id(0)] += tile[0];
    })",
                                   "65536/64", "x=int[65536]:fill=1");
  const KernelRun run = run_plan(plan, on_threads(1));
  EXPECT_TRUE(as_marked(run));
  EXPECT_FALSE(was_exact(run));
  EXPECT_THAT(run.text(),
              AllOf(HasSubstr("in group 700"), HasSubstr("counted in 1 of the launch's 1024 groups")));
  EXPECT_THAT(run.values<int>("x"), Each(2));
  for (const unsigned threads : {2, 7}) EXPECT_EQ(run_plan(plan, on_threads(threads)).text(), run.text());
}

TEST(RaceSearch, ASilencedRaceIsListedAndHidesNoOther) {
  const auto with_last = [](int last) {
    return run_kernel(R"(kernel void k(global int* any, global int* x, int last) {
      *any = get_global_id(0); // kernscope: ignore data-race
      x[min((int)get_global_id(0), last)] = get_global_id(0);
    })",
                      "65536/64", fmt::format("any=int[1] x=int[65536] last={}", last), on_threads(3));
  };
  const KernelRun quiet = with_last(65535);
  EXPECT_EQ(quiet.text(), "");
  EXPECT_EQ(quiet.report.silenced.size(), 1U);
  EXPECT_FALSE(was_exact(quiet));
  EXPECT_THAT(with_last(65534).findings(), ElementsAre("data-race at 3"));
}

TEST(RaceSearch, WideAccessesAreExactToTheirLastElementInLanes) {
  for (const char* store :
       {"vstore4((float4)(i), 0, (global float*)at)", "vstore_half8((float8)(i % 9), 0, (global half*)at)",
        "vstore16((uchar16)(i), 0, at)", "*(global Four*)at = (Four){i, i, i, i}"}) {
    expect_twins(fmt::format(R"(typedef struct {{ uint a, b, c, d; }} Four;
    kernel void k(global uchar* bytes) {{
      uint i = get_global_id(0);
      global uchar* at = bytes + 16 * i - (i == 20001 ? EITHER(4, 0) : 0);
      {}; // finding: data-race
    }})",
                             store),
                 "32768/64", "bytes=uchar[524288]", {.backend_options = {.threads = 3, .lanes = 8}});
  }
}

TEST(RaceSearch, LanesThatPairByExclusiveOrKeepTheirOwnCells) {
  for (const char* array : {"local int x[64]", "global int* x = all + get_group_id(0) * 64"}) {
    for (const auto [written, read] : {std::pair(0, 0), {5, 5}, {33, 33}, {0, 1}, {5, 6}, {33, 1}}) {
      const KernelRun run = run_kernel(
          fmt::format(R"(kernel void k(global int* all, global int* out, uint written, uint read) {{
            {};
            x[get_local_id(0) ^ written] = get_local_id(0);
            out[get_global_id(0)] = x[get_local_id(0) ^ read];
          }})",
                      array),
          "256/64", fmt::format("all=int[256]:fill=0 out=int[256] written={} read={}", written, read),
          on_threads(2, {.backend_options = {.checks = {.uninit = false}, .lanes = 8}}));
      EXPECT_EQ(run.findings().size(), written != read ? 1U : 0U) << run.text();
      EXPECT_EQ(was_exact(run), written != read) << array << written << ' ' << read;
    }
  }
}

TEST(RaceSearch, TheHeapIsSharedByAllThreadsAndUndoneWithTheLaunch) {
  SKIP_WITHOUT_NVRTC();
  // The blocks fill most of the heap, so that a second run fails unless the first has been undone.
  const std::string source = R"(__global__ void k(int* out) {
      __shared__ int* block;
      if (threadIdx.x == 0) block = (int*)malloc(12288);
      __syncthreads();
      block[threadIdx.x] = 1; // finding: data-race
      if (EITHER(blockIdx.x != 511, true)) __syncthreads();
      out[blockIdx.x * 64 + threadIdx.x] = block[0];
    })";
  EXPECT_THAT(expect_twins(source, "32768/64", "out=int[32768]", on_threads(3, kCuda)).values<int>("out"),
              Each(1));
  EXPECT_FALSE(
      was_exact(run_kernel(source, "32768/64", "out=int[32768]",
                           on_threads(3, {.options = "-DEITHER(a,b)=b", .file_name = "kernel.cu"}))));
}

}  // namespace
}  // namespace kernscope::core::test
