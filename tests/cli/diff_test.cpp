#include <nlohmann/json.hpp>

#include "tests/support/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::test {
namespace {

/// Clang's version differs between the emulator and every driver, so this kernel can tell where it runs.
std::string write_disagreement(Scratch& scratch) {
  scratch.write("k.cl", R"(kernel void k(global float* x) {
    #if __clang_major__ == 22
    x[2] += 0.5f;
    #endif
  })");
  return scratch.write("k.toml",
                       "source = 'k.cl'\nbuffers.x = { type = 'float', shape = [2, 2], fill = 1 }\n"
                       "launch = [{ kernel = 'k', global = 1, args = ['x'] }]");
}

TEST(Diff, TheCorrectSamplesAgreeWithTheDevice) {
  SKIP_WITHOUT_OPENCL();
  std::vector<std::string> arguments{"diff", "--against", "opencl", "--json"};
  for (const auto& entry : std::filesystem::directory_iterator(project_file("samples"))) {
    if (entry.path().extension() == ".toml") arguments.push_back(entry.path());
  }
  const ProcessResult result = kernscope(arguments);
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_GE(nlohmann::json::parse(result.out)["comparisons"].size(), 8U);
}

TEST(Diff, ADifferenceIsAMismatchUnlessTolerated) {
  SKIP_WITHOUT_OPENCL();
  Scratch scratch;
  const std::string file = write_disagreement(scratch);
  const ProcessResult strict = kernscope({"diff", file, "--against", "opencl"});
  EXPECT_EQ(strict.status, 1);
  EXPECT_THAT(strict.out, HasSubstr("x[1][0] is 1.5 on emulator but 1 on opencl:0; 1 of 4 values differs"));
  const ProcessResult lenient = kernscope({"diff", file, "--against", "opencl", "--abs", "0.5"});
  EXPECT_EQ(lenient.status, 0);
  EXPECT_THAT(lenient.out, HasSubstr("x: 4 values within abs 0.5"));
}

TEST(Diff, OneBrokenFileDoesNotStopTheRest) {
  SKIP_WITHOUT_OPENCL();
  const ProcessResult result =
      kernscope({"diff", "absent.toml", project_file("samples/saxpy.toml"), "--against", "opencl"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("saxpy on opencl:0"));
}

TEST(Diff, AMissingDeviceIsStatus3) {
  for (const char* device : {"opencl:99", "cuda:99"}) {
    EXPECT_EQ(kernscope({"diff", project_file("samples/saxpy.toml"), "--against", device}).status, 3);
  }
}

}  // namespace
}  // namespace kernscope::test
