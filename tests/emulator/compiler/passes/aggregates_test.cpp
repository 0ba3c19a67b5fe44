// Plain C++ says what each random kernel must compute. KERNSCOPE_FIRST_SEED picks others.
//
// NVRTC 13.0's optimiser gets about one in fifty of them wrong, such as `s.triples[i].x += 1` followed by a
// copy of `s`. If only the device's code fails, ask a GPU with `diff`.

#include "tests/emulator/compiler/passes/aggregate_kernel.hpp"
#include "tests/support/first_seed.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

class RandomAggregates : public testing::TestWithParam<int> {
 protected:
  static void compare(Api api) {
    const std::uint64_t seed = GetParam() + first_seed();
    const AggregateKernel kernel = aggregate_kernel(seed, api);
    RunSettings settings{.file_name = api == Api::Cuda ? "kernel.cu" : "kernel.cl"};
    if (seed % 4 == 1) settings.backend_options.lanes = 8;
    if (seed % 4 == 2) settings.backend_options.checks = {.races = false, .uninit = false};
    if (seed % 4 == 3) settings.backend_options.wants_device_code = true;
    const KernelRun run = run_kernel(kernel.source, kernel.range, kernel.arguments, settings);
    EXPECT_EQ(run.text(), "");
    EXPECT_EQ(run.values<std::uint64_t>("out"), kernel.expected);
    if (HasFailure()) ADD_FAILURE() << "seed " << seed << ":\n" << kernel.source;
  }
};

TEST_P(RandomAggregates, AreSilentAndAgreeWithPlainCppInOpenCL) { compare(Api::OpenCL); }

TEST_P(RandomAggregates, AreSilentAndAgreeWithPlainCppInCuda) {
  SKIP_WITHOUT_NVRTC();
  compare(Api::Cuda);
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomAggregates, testing::Range(0, 16));

}  // namespace
}  // namespace kernscope::core::test
