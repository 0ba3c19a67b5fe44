#pragma once

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {

inline const RunSettings kCuda{.file_name = "kernel.cu"};
inline const RunSettings kCudaOptimised{.options = "-dopt=on", .file_name = "kernel.cu"};
inline const RunSettings kCudaDebug{.options = "-G", .file_name = "kernel.cu"};

class NeedsNvrtc : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_NVRTC(); }
};

/// Runs a correct kernel as by default, optimised, with -G, and on a GPU if there is one. All must be silent
/// and agree. Returns the ints of the buffer `out`.
std::vector<int> clean_output(const std::string& source, const std::string& range,
                              const std::string& arguments);

/// expect_twins in the same three builds. Returns the faulty run of the default one.
KernelRun expect_cuda_twins(const std::string& source, const std::string& range,
                            const std::string& arguments);

/// `value` of 0 to count - 1.
std::vector<int> tabulate(int count, const std::function<int(int)>& value);

}  // namespace kernscope::core::test
