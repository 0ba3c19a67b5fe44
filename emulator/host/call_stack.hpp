#pragma once

#include <array>

#include "model/support/error.hpp"

namespace kernscope::core::emulator {

/// Where the checked program stood when it called us.
struct CallStack {
  static CallStack here();

  /// The innermost line of the program's own code. Without debug information, the name of the program or
  /// library that called.
  [[nodiscard]] SourceLocation place() const;
  /// The name of the program or library that called.
  [[nodiscard]] std::string module() const;

  std::array<void*, 32> frames{};
};

}  // namespace kernscope::core::emulator
