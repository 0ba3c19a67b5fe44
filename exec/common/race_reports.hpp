#pragma once

#include "exec/common/history.hpp"

namespace kernscope::core::exec {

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
