#include "tests/emulator/compiler/simd/same_in_lanes.hpp"

namespace kernscope::core::test {
namespace {

void expect_same(const KernelRun& wide, const KernelRun& scalar) {
  EXPECT_EQ(wide.text(), scalar.text());
  EXPECT_EQ(wide.completed, scalar.completed);
  EXPECT_EQ(wide.report.launches.back().output, scalar.report.launches.back().output);
  for (const auto& [name, array] : scalar.buffers) {
    const auto differing = std::ranges::mismatch(array.data, wide.buffers.at(name).data).in1;
    EXPECT_TRUE(differing == array.data.end())
        << name << " differs at byte " << differing - array.data.begin();
  }
}

}  // namespace

KernelRun run_in_lanes(const LaunchPlan& plan, unsigned lanes, const Checks& checks) {
  return run_plan(plan,
                  {.backend_options = {.checks = checks, .threads = 1, .lanes = lanes, .shows_lanes = true}});
}

KernelRun expect_same_as_scalar(const LaunchPlan& plan, const std::vector<unsigned>& widths,
                                const Checks& checks) {
  const KernelRun scalar = run_in_lanes(plan, 1, checks);
  KernelRun wide;
  for (const unsigned lanes : widths) {
    SCOPED_TRACE(std::to_string(lanes) + " lanes");
    wide = run_in_lanes(plan, lanes, checks);
    expect_same(wide, scalar);
  }
  return wide;
}

KernelRun expect_same_in_lanes(const LaunchPlan& plan, const Checks& checks) {
  if (plan.source.path.extension() == ".cu") return expect_same_as_scalar(plan, {4, 16, 32, 8}, checks);
  return expect_same_as_scalar(plan, {4, 16, 8}, checks);
}

std::vector<unsigned> lanes_of_regions(const KernelRun& run) {
  std::vector<unsigned> lanes;
  for (const RegionLanes& region : run.report.launches.back().regions) lanes.push_back(region.lanes);
  return lanes;
}

}  // namespace kernscope::core::test
