#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/support/error.hpp"

namespace kernscope::core::emulator {

/// Which products are fused with the sum that uses them. Of `a * b + c * d`, only one can be.
enum class Fusion : std::uint8_t { AsWritten, Never, First, Second, FirstIfUsedOnce };

enum class Flushing : std::uint8_t { None, Singles, SinglesAndDoubles };

/// Which values are replaced by others, to see what depends on them.
enum class Spoiling : std::uint8_t { None, BadReads, NeverWritten, Values };

/// Another way to run a kernel, to test why a device's results differ.
struct Variation {
  Fusion fusion = Fusion::AsWritten;
  Flushing flushing = Flushing::None;

  int nudge = 0;       ///< 1 and -1 are two ways to move each approximate result by its allowed error.
  std::string nudged;  ///< Only this operation's; empty for all.
  bool relaxed_maths = false;  ///< The options let every builtin be as rough as a native one.

  Spoiling spoiling = Spoiling::None;
  std::vector<SourceLocation> spoiled;  ///< The accesses or divisions; NeverWritten needs none.
  std::uint8_t junk = 0;                ///< The byte that bad reads and never-written memory give.

  bool traces_writes = false;

  auto operator<=>(const Variation&) const = default;
};

/// An operation whose result may rightly differ between devices.
struct UnspecifiedOp {
  enum class Kind : std::uint8_t { Fusion, Flushing, Atomic, Approximation };
  Kind kind = Kind::Fusion;
  std::string name;  ///< An approximation's.
  SourceLocation where;
};

}  // namespace kernscope::core::emulator
