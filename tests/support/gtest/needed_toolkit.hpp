#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

namespace kernscope::core::test {

/// Fails a test that skips for want of NVRTC or nvcc. Without them CI would pass with all CUDA untested.
class NeededToolkit final : public testing::EmptyTestEventListener {
 public:
  /// Does nothing unless $KERNSCOPE_TESTS_NEED_TOOLKIT is set.
  static void watch() {
    if (std::getenv("KERNSCOPE_TESTS_NEED_TOOLKIT") != nullptr)
      testing::UnitTest::GetInstance()->listeners().Append(new NeededToolkit);
  }

 private:
  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    for (int part = 0; result.Skipped() && part < result.total_part_count(); ++part) {
      const std::string_view reason = result.GetTestPartResult(part).message();
      if (reason.find("NVRTC") != std::string_view::npos || reason.find("nvcc") != std::string_view::npos)
        ADD_FAILURE() << "KERNSCOPE_TESTS_NEED_TOOLKIT is set, so this test may not skip";
    }
  }
};

}  // namespace kernscope::core::test
