#pragma once

#include "exec/common/history.hpp"

namespace kernscope::core::exec {

/// NVIDIA's guide long said that no two commands overlap across an allocation, so a program may make one just
/// to order them. One that a command uses was not made for that, and the races across it are reported then.
void count_allocation(TrackedMemory& memory);
void count_as_used(TrackedMemory& memory);
void forget_allocation(const TrackedMemory& memory);

/// Returns false if it could only be noted as a doubt.
bool report_race(const TrackedMemory& memory, const Record& earlier, const Record& later);

struct HostAccessed {
  std::uint64_t address = 0;
  std::uint64_t size = 1;
  AccessKind kind = AccessKind::Read;
  std::optional<CallStack> place;  ///< Left out if only its effect was seen.
};

void report_race(const TrackedMemory& memory, const Record& pending, const HostAccessed& access);

}  // namespace kernscope::core::exec
