#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/support/error.hpp"

namespace kernscope::core {

/// How the emulator ran the code from one place in a kernel to the next barrier or collective.
struct RegionLanes {
  SourceLocation where;
  std::string start;  ///< What stands there, such as "barrier".
  unsigned lanes = 1;
  std::string reason;  ///< Why there is only one.
};

/// Reads "auto" as 0, or a width. Throws InputError, which names `source`.
unsigned parse_lanes(std::string_view text, std::string_view source);

std::string describe_lanes(const std::vector<RegionLanes>& regions);

}  // namespace kernscope::core
