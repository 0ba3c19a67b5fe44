#pragma once

#include <compare>
#include <cstdint>

namespace kernscope::core::emulator {

/// A work-item, by its group's index in the launch and its own in the group.
struct WorkItem {
  std::uint64_t group = UINT64_MAX;
  std::uint32_t item = 0;

  auto operator<=>(const WorkItem&) const = default;
};

}  // namespace kernscope::core::emulator
