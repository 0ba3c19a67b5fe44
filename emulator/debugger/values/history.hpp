#pragma once

#include "emulator/debugger/values/watched.hpp"

namespace kernscope::core::emulator::debug {

/// Replays the run as far as its horizon, and comes back. Throws InputError if it is interrupted.
History find_writes(Timeline& timeline, Watched& watched);

}  // namespace kernscope::core::emulator::debug
