#pragma once

#include <string>

#include "model/types/array.hpp"
#include "model/types/signature.hpp"

namespace kernscope::core {

/// Sizes for a first launch of a kernel, from what its text mentions. They are placeholders for a user to
/// check.
struct LaunchGuess {
  unsigned rank = 1;
  Size3 global{};
  Size3 local{};
  std::uint64_t shared_bytes = 0;

  LaunchGuess(const KernelSignature& kernel, const std::string& source_text);

  /// One element for each work-item, with x on the last axis.
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] Size3 groups() const;
  /// For an integer parameter: the launch's size if its name asks for one, and otherwise 1.
  [[nodiscard]] std::uint64_t value_for(const std::string& parameter_name) const;
};

}  // namespace kernscope::core
