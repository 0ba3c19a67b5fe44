// Runs tests/cases; its README.md gives the rules.

#include <algorithm>

#include "model/launch_file/launch_file.hpp"
#include "model/support/language.hpp"
#include "tests/emulator/compiler/simd/same_in_lanes.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

/// Paths below tests/cases.
std::vector<std::string> case_names(const std::string& folder, bool clean) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(project_file("tests/cases/" + folder))) {
    const std::filesystem::path name = entry.path().filename();
    if (name.extension() == ".toml" && name.string().starts_with("clean") == clean)
      names.push_back(folder / name);
  }
  std::ranges::sort(names);
  return names;
}

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = std::filesystem::path(info.param).stem();
  std::ranges::replace(name, '-', '_');
  return name;
}

class Case : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    plan = read_launch_file(project_file("tests/cases/" + GetParam()));
    if (language() == Language::CudaCpp) SKIP_WITHOUT_NVRTC();
  }

  Language language() const { return language_of(plan.source.path); }

  LaunchPlan plan;
};

class FaultyCase : public Case {};
class FaultyCudaCase : public Case {};
class CleanCase : public Case {};
class CleanCudaCase : public Case {};

TEST_P(FaultyCase, GivesItsFindingAndNoOtherOnAnyNumberOfThreads) {
  const KernelRun run = run_plan(plan, {.backend_options = {.threads = 1}});
  std::vector<std::string> marks = marks_in(run.source);
  EXPECT_THAT(run.findings(), Contains(testing::AnyOfArray(marks))) << run.text();
  std::ranges::copy(marks_in(run.source, "also"), std::back_inserter(marks));
  EXPECT_THAT(run.findings(), Each(testing::AnyOfArray(marks))) << run.text();
  EXPECT_EQ(run_plan(plan, {.backend_options = {.threads = 4}}).text(), run.text());
}

TEST_P(FaultyCudaCase, IsFoundInTheDevicesCodeToo) {
  const KernelRun run = run_plan(plan, {.backend_options = {.wants_device_code = true}});
  EXPECT_THAT(run.findings(), Contains(testing::AnyOfArray(marks_in(run.source)))) << run.text();
}

TEST_P(FaultyCase, IsTheSameInLanes) { expect_same_in_lanes(plan); }

TEST_P(CleanCase, IsTheSameInLanes) { EXPECT_TRUE(as_marked(expect_same_in_lanes(plan))); }

TEST_P(CleanCase, IsSilentAndMeetsItsExpectations) {
  ASSERT_THAT(plan.expectations, Not(IsEmpty()));
  EXPECT_TRUE(as_marked(run_plan(plan)));
}

TEST_P(CleanCase, MeetsItsExpectationsOnTheDevice) {
  const bool is_opencl = language() == Language::OpenclC;
  if (is_opencl) SKIP_WITHOUT_OPENCL();
  if (!is_opencl) SKIP_WITHOUT_CUDA_DEVICE();
  EXPECT_TRUE(as_marked(run_plan(plan, {.backend = is_opencl ? "opencl" : "cuda"})));
}

TEST_P(CleanCudaCase, IsSilentInADebugBuildAndInTheDevicesCode) {
  if (language() != Language::CudaCpp) GTEST_SKIP() << "PTX is not compiled";
  EXPECT_TRUE(as_marked(run_plan(plan, {.backend_options = {.wants_device_code = true}})));
  plan.source.options += " -G";
  EXPECT_TRUE(as_marked(run_plan(plan)));
}

INSTANTIATE_TEST_SUITE_P(OpenCL, FaultyCase, testing::ValuesIn(case_names("opencl", false)), test_name);
INSTANTIATE_TEST_SUITE_P(OpenCL, CleanCase, testing::ValuesIn(case_names("opencl", true)), test_name);
INSTANTIATE_TEST_SUITE_P(Cuda, FaultyCase, testing::ValuesIn(case_names("cuda", false)), test_name);
INSTANTIATE_TEST_SUITE_P(Cuda, FaultyCudaCase, testing::ValuesIn(case_names("cuda", false)), test_name);
INSTANTIATE_TEST_SUITE_P(Cuda, CleanCase, testing::ValuesIn(case_names("cuda", true)), test_name);
INSTANTIATE_TEST_SUITE_P(Cuda, CleanCudaCase, testing::ValuesIn(case_names("cuda", true)), test_name);

}  // namespace
}  // namespace kernscope::core::test
