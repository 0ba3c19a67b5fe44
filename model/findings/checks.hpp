#pragma once

#include <compare>
#include <string_view>

namespace kernscope::core {

/// The optional checks. `memory` and `sync` keep the emulator itself safe, so they are always on.
struct Checks {
  bool races = true;
  bool uninit = true;
  bool nan = false;
  bool strict = false;  ///< Every warning is an error.

  auto operator<=>(const Checks&) const = default;
};

/// Reads a comma-separated list of memory, sync, races, uninit and all.
Checks parse_checks(std::string_view list);

}  // namespace kernscope::core
