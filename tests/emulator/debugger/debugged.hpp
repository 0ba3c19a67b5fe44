#pragma once

#include "library/session/debug/debug_session.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {

using debug::Motion;
using Reason = debug::Stop::Reason;

/// A plan under the debugger.
class Debugged {
 public:
  explicit Debugged(const LaunchPlan& plan, Checks checks = {})
      : session_(plan, {.checks = checks, .control = &control}, {},
                 [this](std::string_view text) { output += text; }) {}

  debug::Debugger* operator->() const { return &session_.debugger(); }

  debug::Stop go(Motion motion) const { return (*this)->move({motion}); }
  debug::Stop back(Motion motion) const { return (*this)->move({motion, true}); }
  /// Runs to the line that has the comment "// MARK".
  debug::Stop run_to(const std::string& mark, const std::string& condition = "") const;
  [[nodiscard]] unsigned line_of(const std::string& mark) const;
  [[nodiscard]] unsigned line() const { return (*this)->backtrace().at(0).where.line; }
  /// The value's text, or the error's.
  [[nodiscard]] std::string text(const std::string& expression, std::size_t frame = 0) const;
  /// Everything that can be seen: each work-item of the group with all its frames, and every buffer.
  [[nodiscard]] std::string everything() const;

  RunControl control;
  std::string output;

 private:
  DebugSession session_;
};

inline const RunSettings kCuda{.file_name = "kernel.cu"};

}  // namespace kernscope::core::test
