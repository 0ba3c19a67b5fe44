#pragma once

// A kernel may poll a flag that the host, or a later command, has yet to set. So a launch runs on a stack of
// its own, which is put aside when it stalls. Its call then returns, and a thread gives it a turn now and
// then.

#include "emulator/launch/launch_options.hpp"
#include "exec/common/commands.hpp"

namespace kernscope::core::exec {

/// For a command's `work`. The command stays open if `launch`, which must own all that it needs, is put
/// aside.
void run_or_put_aside(Command& command, std::function<void(const emulator::StallHandler&)> launch);

/// A flag that one of them watches has been set.
void prompt_waiting_launches();
/// Gives them their turns now if so, and returns whether it has.
bool run_prompted_launches();

}  // namespace kernscope::core::exec
