#pragma once

#include <cstdint>

#include "emulator/abi/group_state.hpp"

namespace kernscope::core::emulator {

struct FaultyAccess {
  std::uint32_t site;
  std::uint32_t item;
  AccessKind kind;
  const Object& object;
  std::int64_t offset;
  std::uint64_t size;
};

/// Works out why the access was refused: no object, a forbidden use, or its bounds.
void report_bad_access(Group& group, const FaultyAccess& access);

/// Stays silent if the access is refused anyway.
void report_misaligned(Group& group, const FaultyAccess& access, std::uint64_t alignment);

}  // namespace kernscope::core::emulator
