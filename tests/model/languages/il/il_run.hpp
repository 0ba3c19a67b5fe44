#pragma once

#include <fmt/format.h>

#include <bit>

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {

using Words = std::vector<std::uint32_t>;

inline Words bits_of(const std::vector<float>& numbers) {
  Words words(numbers.size());
  std::ranges::transform(numbers, words.begin(),
                         [](float number) { return std::bit_cast<std::uint32_t>(number); });
  return words;
}

/// `contents` is a key and its value, such as "iota = 0".
inline std::string buffer(const std::string& name, const std::string& type, const std::string& shape,
                          const std::string& contents = "fill = 0") {
  return fmt::format("buffers.{} = {{ type = '{}', shape = [{}], {} }}\n", name, type, shape, contents);
}

inline KernelRun run_il(const std::string& text, const std::string& launch_file,
                        const std::string& backend = "emulator") {
  return run_file(text, launch_file, {.backend = backend, .file_name = "test.il"});
}

class IlOnEachBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "opencl") SKIP_WITHOUT_OPENCL();
  }

  /// The words of the buffer "out" after a run with no finding.
  static Words result(const std::string& text, const std::string& launch_file) {
    const KernelRun run = run_il(text, launch_file, GetParam());
    EXPECT_EQ(run.text(), "");
    return run.values<std::uint32_t>("out");
  }
};

}  // namespace kernscope::core::test

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name.
#define IL_ON_EACH_BACKEND(Suite)                                            \
  using Suite = IlOnEachBackend;                                             \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("emulator", "opencl"), \
                           [](const auto& which) { return which.param; })
// NOLINTEND(bugprone-macro-parentheses)
