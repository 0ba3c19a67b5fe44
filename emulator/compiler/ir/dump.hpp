#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

namespace kernscope::core::emulator {

/// For work on the emulator itself: prints the module if $KERNSCOPE_DUMP_IR names this stage.
inline void dump_if_asked(const llvm::Module& module, llvm::StringRef stage) {
  const char* wanted = std::getenv("KERNSCOPE_DUMP_IR");
  if (wanted != nullptr && stage == wanted) module.print(llvm::errs(), nullptr);
}

}  // namespace kernscope::core::emulator
