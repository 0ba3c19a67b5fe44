// Runs tests/cases; its README.md gives the rules.

#include <algorithm>

#include "model/launch_file.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::test {
namespace {

std::vector<std::string> case_names(bool clean) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(project_file("tests/cases/opencl"))) {
    const std::string name = entry.path().stem();
    if (entry.path().extension() == ".toml" && name.starts_with("clean") == clean) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

LaunchPlan case_plan(const std::string& name) {
  return read_launch_file(project_file("tests/cases/opencl/" + name + ".toml"));
}

class FaultyCase : public testing::TestWithParam<std::string> {};
class CleanCase : public testing::TestWithParam<std::string> {};

TEST_P(FaultyCase, GivesItsFindingAndNoOtherOnAnyNumberOfThreads) {
  const LaunchPlan plan = case_plan(GetParam());
  const KernelRun run = run_plan(plan, {.backend_options = {.threads = 1}});
  std::vector<std::string> marks = marks_in(run.source);
  EXPECT_THAT(run.findings(), Contains(testing::AnyOfArray(marks))) << run.text();
  std::ranges::copy(marks_in(run.source, "also"), std::back_inserter(marks));
  for (const Finding& finding : run.report.findings) {
    EXPECT_THAT(marks, Contains(testing::StartsWith(std::string(name_of(finding.kind))))) << run.text();
  }
  EXPECT_EQ(run_plan(plan, {.backend_options = {.threads = 4}}).text(), run.text());
}

TEST_P(CleanCase, IsSilentAndMeetsItsExpectations) {
  const LaunchPlan plan = case_plan(GetParam());
  ASSERT_THAT(plan.expectations, Not(IsEmpty()));
  EXPECT_TRUE(as_marked(run_plan(plan)));
}

TEST_P(CleanCase, MeetsItsExpectationsOnTheDevice) {
  SKIP_WITHOUT_OPENCL();
  EXPECT_TRUE(as_marked(run_plan(case_plan(GetParam()), {.backend = "opencl"})));
}

INSTANTIATE_TEST_SUITE_P(OpenCL, FaultyCase, testing::ValuesIn(case_names(false)), test_name);
INSTANTIATE_TEST_SUITE_P(OpenCL, CleanCase, testing::ValuesIn(case_names(true)), test_name);

}  // namespace
}  // namespace kernscope::test
