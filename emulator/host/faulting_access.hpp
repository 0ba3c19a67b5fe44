#pragma once

#include <ucontext.h>

#include <cstdint>
#include <vector>

#include "model/findings/finding.hpp"

namespace kernscope::core::emulator {

struct FaultingAccess {
  std::uint64_t address = 0;
  AccessKind kind = AccessKind::Read;
};

/// What the instruction that raised a signal was to access; a string instruction has two. The processor gives
/// no address when that is not canonical, as a device's never is. It is empty on other processors than
/// x86-64.
std::vector<FaultingAccess> faulting_accesses(const ucontext_t& context);

}  // namespace kernscope::core::emulator
