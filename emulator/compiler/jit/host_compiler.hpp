#pragma once

#include <llvm/IR/Module.h>

#include <string>

namespace kernscope::core::emulator {

/// Its name and features.
std::string host_processor();

/// Optimises the module for this CPU and returns its object file.
std::string compile_for_host(llvm::Module& module, bool optimise);

/// How many 32-bit values the host's vectors hold.
unsigned host_lanes();

}  // namespace kernscope::core::emulator
