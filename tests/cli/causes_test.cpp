// Runs tests/cases/causes, on PoCL and against a GPU's recordings.

#include <fmt/format.h>

#include "model/launch_file/launch_file.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

void expect_marked_cause(const std::string& name, const std::vector<std::string>& options) {
  const std::string file = project_file(fmt::format("tests/cases/causes/{}.toml", name));
  std::vector<std::string> arguments{"diff", file};
  arguments.insert(arguments.end(), options.begin(), options.end());
  Json explanation = report_of(arguments, 1)["comparisons"].back()["explanation"];
  ASSERT_TRUE(explanation.is_object());
  const std::string mark = marks_in(read_launch_file(file).source.text, "cause").at(0);
  const std::string cause = explanation.value("finding", explanation["cause"]);
  EXPECT_THAT(mark, testing::StartsWith(cause + " at ")) << explanation;
  if (cause != "unknown")
    EXPECT_EQ(fmt::format("{} at {}", cause, explanation.value("line", 0)), mark) << explanation;
}

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == '/'; }, '_');
  return name;
}

class CauseOnOpenCL : public testing::TestWithParam<std::string> {};
class CauseOnAGpu : public testing::TestWithParam<std::string> {};

TEST_P(CauseOnOpenCL, IsNamedWithItsLine) {
  SKIP_WITHOUT_OPENCL();
#ifdef __x86_64__
  if (GetParam().starts_with("contraction") && !__builtin_cpu_supports("fma"))
    GTEST_SKIP() << "this CPU has no FMA";
#endif
  // PoCL may take the work-items in the emulator's own order.
  expect_marked_cause("opencl/" + GetParam(), {"--against", "opencl", "--seed", "100"});
}

TEST_P(CauseOnAGpu, IsNamedWithItsLine) {
  const std::filesystem::path name = GetParam();
  if (std::filesystem::exists(project_file(fmt::format("tests/cases/causes/{}.cu", GetParam()))))
    SKIP_WITHOUT_NVRTC();
  expect_marked_cause(
      name,
      {"--against", project_file(fmt::format("tests/cases/causes/{}.ksr", name.parent_path().string()))});
}

INSTANTIATE_TEST_SUITE_P(Diff, CauseOnOpenCL,
                         testing::Values("approximation", "atomics", "bounds", "bounds-write", "contraction",
                                         "contraction-mad", "never-written", "never-written-private", "race",
                                         "subnormals", "unrelated"),
                         test_name);
INSTANTIATE_TEST_SUITE_P(Diff, CauseOnAGpu,
                         testing::Values("opencl/approximation", "opencl/atomics", "opencl/bounds",
                                         "opencl/contraction", "opencl/never-written", "opencl/race",
                                         "opencl/subnormals", "opencl/unrelated", "cuda/approximation",
                                         "cuda/atomics", "cuda/contraction", "cuda/race"),
                         test_name);

}  // namespace
}  // namespace kernscope::core::test
