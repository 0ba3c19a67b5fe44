#pragma once

namespace llvm {
class Module;
}

namespace kernscope::core::emulator::opencl {

/// Defines each function that the module declares and the embedded library has.
void link_builtin_library(llvm::Module& module);

}  // namespace kernscope::core::emulator::opencl
