#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "model/finding.hpp"

namespace kernscope::emulator {

/// What traced launches have written in one buffer.
struct WriteTrace {
  std::vector<bool> is_stored;                             ///< For each byte.
  std::map<std::uint64_t, std::optional<Writer>> writers;  ///< The last one of each byte that is listed here.
};

}  // namespace kernscope::emulator
