#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <string>

namespace kernscope::core::emulator {

/// The order of uses, which takes time to keep, decides how the passes number sites.
std::string bitcode_of(const llvm::Module& module, bool keeps_order_of_uses);
/// Gives the module as it was, even debug information that LLVM's verifier would have it drop.
std::unique_ptr<llvm::Module> module_from(std::string_view bitcode, llvm::LLVMContext& context);

}  // namespace kernscope::core::emulator
