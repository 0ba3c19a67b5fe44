#include "emulator/compiler/ir/reachable.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace kernscope::core::emulator {

llvm::SetVector<const llvm::GlobalValue*> reachable_from(llvm::ArrayRef<const llvm::GlobalValue*> roots) {
  llvm::SetVector<const llvm::Constant*> constants(roots.begin(), roots.end());
  const auto add_operands = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operand_values()) {
      const auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand);
      if (constant != nullptr && !llvm::isa<llvm::ConstantData>(constant)) constants.insert(constant);
    }
  };
  llvm::SetVector<const llvm::GlobalValue*> globals;
  for (std::size_t next = 0; next < constants.size();) {
    const llvm::Constant* constant = constants[next++];
    if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(constant)) globals.insert(global);
    add_operands(*constant);
    if (const auto* function = llvm::dyn_cast<llvm::Function>(constant)) {
      for (const llvm::Instruction& instruction : llvm::instructions(*function)) add_operands(instruction);
    }
  }
  return globals;
}

namespace {

/// With `with_roots` false, they stay declarations.
std::unique_ptr<llvm::Module> copy_reachable(const llvm::Module& module,
                                             llvm::ArrayRef<const llvm::GlobalValue*> roots, bool with_roots,
                                             llvm::ValueToValueMapTy& copies) {
  const auto wanted = reachable_from(roots);
  auto copy = llvm::CloneModule(module, copies, [&](const llvm::GlobalValue* global) {
    return wanted.contains(global) && (with_roots || !llvm::is_contained(roots, global));
  });
  for (const llvm::GlobalValue* global : wanted) {
    auto* twin = llvm::cast<llvm::GlobalValue>(copies[global]);
    if (twin->isDeclaration()) continue;
    twin->setVisibility(llvm::GlobalValue::DefaultVisibility);
    twin->setLinkage(llvm::is_contained(roots, global) ? llvm::GlobalValue::ExternalLinkage
                                                       : llvm::GlobalValue::InternalLinkage);
  }
  return copy;
}

}  // namespace

std::unique_ptr<llvm::Module> extract(const llvm::Module& module,
                                      llvm::ArrayRef<const llvm::GlobalValue*> roots) {
  llvm::ValueToValueMapTy copies;
  auto copy = copy_reachable(module, roots, true, copies);
  erase_unused_globals(*copy);
  return copy;
}

std::unique_ptr<llvm::Module> take_out(llvm::Module& module, llvm::ArrayRef<llvm::Function*> functions) {
  llvm::ValueToValueMapTy copies;
  auto copy = copy_reachable(module, llvm::to_vector_of<const llvm::GlobalValue*>(functions), false, copies);
  for (llvm::Function* function : functions) {
    auto* twin = llvm::cast<llvm::Function>(copies[function]);
    twin->splice(twin->end(), function);
    for (const auto [from, to] : llvm::zip_equal(function->args(), twin->args()))
      from.replaceAllUsesWith(&to);
    for (llvm::Instruction& instruction : llvm::instructions(*twin)) {
      for (llvm::Use& use : instruction.operands()) {
        if (llvm::isa<llvm::Constant>(use) && !llvm::isa<llvm::ConstantData>(use))
          use.set(llvm::MapValue(use, copies));
      }
    }
    function->eraseFromParent();
  }
  erase_unused_globals(*copy);
  erase_unused_globals(module);
  return copy;
}

void erase_unused_globals(llvm::Module& module) {
  for (bool erased = true; erased;) {
    llvm::SmallVector<llvm::GlobalValue*> unused;
    for (llvm::GlobalValue& global : module.global_values()) {
      global.removeDeadConstantUsers();
      if (global.use_empty() && (global.isDeclaration() || global.hasLocalLinkage()))
        unused.push_back(&global);
    }
    for (llvm::GlobalValue* global : unused) global->eraseFromParent();
    erased = !unused.empty();
  }
}

}  // namespace kernscope::core::emulator
