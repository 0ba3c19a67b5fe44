#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <string_view>

namespace kernscope::core::emulator {

// `pipeline` is written as for LLVM's `opt -passes`.
void run_passes(llvm::Function& function, std::string_view pipeline);
void run_passes(llvm::Module& module, llvm::TargetMachine& machine, std::string_view pipeline);

}  // namespace kernscope::core::emulator
