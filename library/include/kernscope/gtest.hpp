#pragma once

#include <gmock/gmock.h>

#include <concepts>
#include <ostream>

#include "kernscope/kernscope.hpp"

namespace kernscope::v1 {

// GoogleTest fixes the names of these functions and members.
// NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static)
inline void PrintTo(const Kernel& kernel, std::ostream* out) { *out << "kernel '" << kernel.name() << "'"; }
inline void PrintTo(const Event& /*event*/, std::ostream* out) { *out << "a launch"; }
inline void PrintTo(const Finding& finding, std::ostream* out) { *out << '\n' << finding.text; }

namespace detail {

/// Passes if `Check` gives no error, as a finding or an exception, and prints all that it gives.
template <class Check>
class FindsNothing {
 public:
  using is_gtest_matcher = void;

  FindsNothing(Check check, std::string wish) : check_(std::move(check)), wish_(std::move(wish)) {}

  template <class Subject>
  bool MatchAndExplain(const Subject& subject, testing::MatchResultListener* listener) const {
    // GoogleTest matches again to explain a failure, but a second run might start from what the first left.
    if (!listener->IsInterested() || last_->subject != &subject) *last_ = judge(subject);
    last_->subject = listener->IsInterested() ? nullptr : &subject;
    *listener << last_->text;
    return last_->passes;
  }
  void DescribeTo(std::ostream* out) const { *out << wish_; }
  void DescribeNegationTo(std::ostream* out) const { *out << "not: " << wish_; }

 private:
  struct Judgement {
    bool passes = true;
    std::string text;
    const void* subject = nullptr;
  };

  template <class Subject>
  Judgement judge(const Subject& subject) const {
    Judgement judgement;
    try {
      for (const Finding& finding : check_(subject)) {
        judgement.passes &= !finding.is_error;
        judgement.text += '\n' + finding.text;
      }
    } catch (const Error& error) {
      judgement = {false, std::string("\n") + error.what(), nullptr};
    }
    return judgement;
  }

  Check check_;
  std::string wish_;
  std::shared_ptr<Judgement> last_ = std::make_shared<Judgement>();
};

struct CleanCheck {
  std::vector<Finding> operator()(const Event& event) const { return event.findings(); }
  std::vector<Finding> operator()(const Kernel& kernel) const { return kernel().findings(); }
};

struct DeviceCheck {
  std::vector<Finding> operator()(const Kernel& kernel) const { return compare(kernel, device, tolerance); }

  template <class Work>
    requires(!std::same_as<Work, Kernel> && std::invocable<const Work&, const Backend&>)
  std::vector<Finding> operator()(const Work& work) const {
    const Backend real(device);
    const Backend emulator("emulator", {.language = real.language()});
    const AnyArray got = work(emulator);
    emulator.wait();
    const AnyArray expected = work(real);
    real.wait();
    return compare(got, expected, tolerance);
  }

  std::string device;
  std::optional<Tolerance> tolerance;
};

}  // namespace detail

/// For the Event of a launch, or a Kernel with all its defaults, which it launches. Warnings pass.
inline auto RunsClean() { return detail::FindsNothing(detail::CleanCheck{}, "runs clean"); }

/// For a Kernel with all its defaults, or a function from a Backend to an Array.
inline auto MatchesDevice(const std::string& device, const std::optional<Tolerance>& tolerance = {}) {
  return detail::FindsNothing(detail::DeviceCheck{device, tolerance}, "matches " + device);
}

inline auto MatchesDevice(const std::string& device, std::uint64_t ulp) {
  return detail::FindsNothing(detail::DeviceCheck{device, Tolerance{.ulp = ulp}},
                              "matches " + device + " within " + std::to_string(ulp) + " ulp");
}
// NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)

}  // namespace kernscope::v1
