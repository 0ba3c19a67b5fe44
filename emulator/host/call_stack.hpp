#pragma once

#include <array>

#include "model/support/error.hpp"

namespace kernscope::core::emulator {

/// Where the checked program stood when it called us.
struct CallStack {
  static CallStack here();
  /// In a signal's handler: from the instruction that was interrupted, or else the one before it.
  static CallStack of_signal(const void* next_instruction, bool is_before);

  /// The innermost line of the program's own code. Without debug information, the name of the program or
  /// library that called.
  [[nodiscard]] SourceLocation place() const;
  /// The name of the program or library that called.
  [[nodiscard]] std::string module() const;

  auto operator<=>(const CallStack&) const = default;

  std::array<void*, 32> frames{};
};

}  // namespace kernscope::core::emulator
