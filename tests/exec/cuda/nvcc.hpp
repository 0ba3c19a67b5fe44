#pragma once

#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {

class Nvcc : public testing::Test {
 protected:
  void SetUp() override {
    if (run_process({"sh", "-c", "nvcc --version | grep -q 'release 13'"}).status != 0)
      GTEST_SKIP() << "the nvcc of CUDA 13 is not on the path";
  }

  /// Compiles a file of tests/exec/cuda/programs, and returns the result's path.
  std::string build(const std::string& name,
                    std::vector<std::string> options = {"-cudart", "shared", "-lineinfo", "-g"}) {
    const std::string output = scratch.path(name);
    options.insert(options.begin(), {"nvcc", "-w", "-std=c++17",
                                     project_file("tests/exec/cuda/programs/" + name + ".cu"), "-o", output});
    const ProcessResult result = run_process(options);
    EXPECT_EQ(result.status, 0) << result.err;
    return output;
  }

  ProcessResult exec(const std::vector<std::string>& command, std::vector<std::string> words = {}) {
    words.insert(words.begin(), "exec");
    words.emplace_back("--");
    words.insert(words.end(), command.begin(), command.end());
    return kernscope(words, {.folder = scratch.path()});
  }

  Scratch scratch;
};

}  // namespace kernscope::core::test
