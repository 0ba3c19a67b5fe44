#pragma once

namespace llvm {
class Module;
}

namespace kernscope::emulator::ptx {

/// Turns each set of functions that call one another into one loop with a stack in private memory, so that
/// it can be inlined, checked and suspended like any other code. No SSA value may live across a call.
void remove_recursion(llvm::Module& module);

}  // namespace kernscope::emulator::ptx
