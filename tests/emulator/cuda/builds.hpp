#pragma once

#include "tests/support/kernel_run.hpp"

namespace kernscope::test {

inline const RunSettings kCuda{.file_name = "kernel.cu"};
inline const RunSettings kCudaDebug{.options = "-G", .file_name = "kernel.cu"};

class NeedsNvrtc : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_NVRTC(); }
};

/// Runs a correct kernel optimised, with -G, and on a GPU if there is one. All must be silent and agree.
/// Returns the ints of the buffer `out`.
std::vector<int> clean_output(const std::string& source, const std::string& range,
                              const std::string& arguments);

/// expect_twins, optimised and with -G. Returns the faulty optimised run.
KernelRun expect_cuda_twins(const std::string& source, const std::string& range,
                            const std::string& arguments);

/// `value` of 0 to count - 1.
std::vector<int> tabulate(int count, const std::function<int(int)>& value);

}  // namespace kernscope::test
