#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "model/findings/finding.hpp"

namespace kernscope::core::emulator {

/// What traced launches have written in one buffer.
struct WriteTrace {
  std::vector<bool> is_stored;                             ///< For each byte, unless it is left empty.
  std::map<std::uint64_t, std::optional<Writer>> writers;  ///< The last one of each byte that is listed here.

  // Every group that writes any of a range of bytes.
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::set<std::uint64_t> groups;
};

}  // namespace kernscope::core::emulator
