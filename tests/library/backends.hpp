#pragma once

#include <kernscope/gtest.hpp>

#include <numeric>

#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::test {

using namespace core::test;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Why that back end cannot be used here; empty if it can. "emulated_cuda" composes its kernels in CUDA C++.
inline std::string open_for_test(const std::string& name, Options options, std::optional<Backend>& backend) {
  try {
    if (name == "emulated_cuda") options.language = Language::Cuda;
    backend.emplace(name == "emulated_cuda" ? "emulator" : name, options);
    if (backend->language() == Language::Cuda) std::ignore = backend->build_text("", "empty.cu");
    return "";
  } catch (const BackendError& error) {
    return error.what();
  }
}

class OnEachBackend : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const std::string problem = open_for_test(GetParam(), {.profile = true}, opened_);
    if (!problem.empty()) GTEST_SKIP() << problem;
  }

  /// No test leaves an error behind.
  void TearDown() override {
    if (opened_) opened_->wait();
  }

  [[nodiscard]] const Backend& backend() const { return *opened_; }

  /// Holds 0, 1, 2 and so on.
  template <class T = int>
  [[nodiscard]] Array<T> counting(const Shape& shape) const {
    std::vector<T> values(std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()));
    std::iota(values.begin(), values.end(), T{});
    return to_device(values, shape, backend());
  }

 private:
  std::optional<Backend> opened_;
};

/// The message of the `Kind` that `action` throws.
template <class Kind, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Kind& error) {
    return error.what();
  }
  return "nothing was thrown";
}

/// x[i] += step
inline KernelFunction add_step() {
  return {.name = "add",
          .parameters = {Parameter::global("x", "int"), Parameter::scalar("step", 1)},
          .body = "x[gid0] += step;"};
}

}  // namespace kernscope::test

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name.
#define ON_EACH_BACKEND(Suite)                                                                        \
  using Suite = OnEachBackend;                                                                        \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("emulator", "emulated_cuda", "opencl", "cuda"), \
                           [](const auto& which) { return std::string(which.param); })
// NOLINTEND(bugprone-macro-parentheses)

#define EXPECT_REFUSED(Kind, statement, text) \
  EXPECT_THAT(message_of<Kind>([&] { (void)(statement); }), HasSubstr(text))

#define SKIP_WITHOUT(name)                                                   \
  if (std::optional<Backend> found; !open_for_test(name, {}, found).empty()) \
  GTEST_SKIP() << open_for_test(name, {}, found)
