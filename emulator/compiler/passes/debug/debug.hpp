#pragma once

// The passes for the debugger.
// pipeline.cpp gives their order, and the reasons for it.

#include "emulator/abi/source_map.hpp"
#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// Removes what the front end left for the debugger, for an ordinary run of a program that is being debugged.
void drop_debugging(Kernel& kernel);

/// Makes each read of a source variable take the value that the user has set, if there is one.
void accept_edits(Kernel& kernel);

/// Puts a Statement wherever the debugger may have to stop.
void mark_statements(Kernel& kernel);

/// Gives each source variable that the kernel has a home slot in the work-item's frame.
SteppingLayout place_homes(Kernel& kernel);

/// Lowers the primitives that read and write home slots.
void lower_homes(Kernel& kernel, SteppingLayout& stepping);

/// Tells the debugger of each access.
void observe_accesses(Kernel& kernel, const std::vector<Access>& accesses);

}  // namespace kernscope::core::emulator
