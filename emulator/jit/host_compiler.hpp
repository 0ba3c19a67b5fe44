#pragma once

#include <string>

namespace llvm {
class Module;
}

namespace kernscope::emulator {

/// Differs whenever the same IR could give different code: LLVM's version, our settings, the CPU.
std::string host_compiler_identity();

/// Optimises the module for this CPU and returns its object file.
std::string compile_for_host(llvm::Module& module);

}  // namespace kernscope::emulator
