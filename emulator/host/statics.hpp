#pragma once

namespace kernscope::core::emulator {

/// The library's static objects, LLVM's among them, are then not destroyed at exit. A checked program may
/// still call its API from its own destructors, which run later.
void keep_statics_at_exit();

}  // namespace kernscope::core::emulator
