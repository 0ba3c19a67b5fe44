// The scalar code says what each random kernel must compute and report. KERNSCOPE_FIRST_SEED picks others.

#include "tests/emulator/compiler/simd/divergent_kernel.hpp"
#include "tests/emulator/compiler/simd/same_in_lanes.hpp"
#include "tests/support/first_seed.hpp"

namespace kernscope::core::test {
namespace {

class RandomLanes : public testing::TestWithParam<int> {
 protected:
  static void compare(Api api) {
    const std::uint64_t seed = GetParam() + first_seed();
    const DivergentKernel kernel = divergent_kernel(seed, api);
    const LaunchPlan plan = plan_for(kernel.source, kernel.range, kernel.arguments,
                                     RunSettings{.file_name = api == Api::Cuda ? "kernel.cu" : "kernel.cl"});
    const KernelRun run = expect_same_in_lanes(plan, seed % 4 == 2 ? kMemoryChecks : Checks{});
    EXPECT_THAT(run.findings(), Not(Contains(testing::StartsWith("data-race"))));
    EXPECT_THAT(lanes_of_regions(run), Contains(8));
    if (HasFailure())
      ADD_FAILURE() << "seed " << seed << ", range " << kernel.range << ":\n" << kernel.source;
  }
};

TEST_P(RandomLanes, AgreeWithScalarCodeInOpenCL) { compare(Api::OpenCL); }

TEST_P(RandomLanes, AgreeWithScalarCodeInCuda) {
  SKIP_WITHOUT_NVRTC();
  compare(Api::Cuda);
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomLanes, testing::Range(0, 12));

}  // namespace
}  // namespace kernscope::core::test
