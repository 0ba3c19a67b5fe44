#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include <memory>

namespace kernscope::core::emulator {

/// The roots, and every function and variable that they refer to, directly or not.
llvm::SetVector<const llvm::GlobalValue*> reachable_from(llvm::ArrayRef<const llvm::GlobalValue*> roots);

/// A copy of `module` with only what the roots reach. All definitions but the roots become internal.
std::unique_ptr<llvm::Module> extract(const llvm::Module& module,
                                      llvm::ArrayRef<const llvm::GlobalValue*> roots);
/// The same, but the functions themselves, which nothing may call, are moved.
std::unique_ptr<llvm::Module> take_out(llvm::Module& module, llvm::ArrayRef<llvm::Function*> functions);

/// Deletes declarations and internal definitions that nothing uses.
void erase_unused_globals(llvm::Module& module);

}  // namespace kernscope::core::emulator
