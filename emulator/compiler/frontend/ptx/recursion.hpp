#pragma once

namespace llvm {
class Module;
}

namespace kernscope::core::emulator::ptx {

/// Turns each set of functions that call one another into one loop with a stack in private memory, so that
/// it can be inlined, checked and suspended like any other code. No SSA value may live across a call.
/// With `marks_calls`, each such call gets a Descend and an Ascend. Returns whether there was any.
bool remove_recursion(llvm::Module& module, bool marks_calls);

}  // namespace kernscope::core::emulator::ptx
