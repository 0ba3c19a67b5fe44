// A real device says what each random kernel must compute.

#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/gtest/random_kernel.hpp"

namespace kernscope::core::test {
namespace {

class RandomKernel : public testing::TestWithParam<int> {};

TEST_P(RandomKernel, IsSilentAndAgreesWithTheDevice) {
  SKIP_WITHOUT_OPENCL();
  const std::string source = random_kernel(GetParam());
  const LaunchPlan plan = plan_for(source, kRandomKernelRange, kRandomKernelArguments);
  const KernelRun ours = run_plan(plan);
  EXPECT_TRUE(as_marked(ours)) << source;
  // PoCL's vectoriser gets some of these wrong on some processors.
  const LaunchPlan unoptimised =
      plan_for(source, kRandomKernelRange, kRandomKernelArguments, "-cl-opt-disable");
  EXPECT_EQ(ours.values<unsigned>("out"),
            run_plan(unoptimised, {.backend = "opencl"}).values<unsigned>("out"))
      << source;
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomKernel, testing::Range(0, 12));

}  // namespace
}  // namespace kernscope::core::test
