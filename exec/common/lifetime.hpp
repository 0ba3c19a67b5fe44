#pragma once

#include <optional>

#include "exec/common/gate.hpp"

namespace kernscope::core::exec {

/// Where the program made something, and where it let go of it.
struct Lifetime {
  static Lifetime begin() { return {CallStack::here()}; }
  void end() { ended = CallStack::here(); }

  /// Such as "it was freed here", and then "it was made here". An empty verb leaves its note out.
  [[nodiscard]] std::vector<Note> history(std::string_view subject, std::string_view made_verb,
                                          std::string_view ended_verb) const;

  CallStack made;
  std::optional<CallStack> ended;
};

/// A warning such as "the program never frees 2 allocations made here".
void report_leak(const SourceLocation& made, std::string_view what_it_never_does,
                 std::string_view remark = "");

}  // namespace kernscope::core::exec
