#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace kernscope::core::emulator::ptx {

/// Somewhere that holds the whole of a source variable.
struct Place {
  std::string symbol;                   ///< Empty for a constant.
  std::optional<std::uint64_t> offset;  ///< Left out if the symbol is a register.
  std::uint64_t constant = 0;
  // The labels between which it is there; empty if it always is.
  std::string start;
  std::string end;
};

}  // namespace kernscope::core::emulator::ptx
