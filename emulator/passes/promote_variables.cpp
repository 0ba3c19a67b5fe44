#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "emulator/ir/source_info.hpp"
#include "emulator/passes/passes.hpp"

namespace kernscope::emulator {
namespace {

llvm::SmallVector<llvm::AllocaInst*> variables_of(const Kernel& kernel) {
  llvm::SmallVector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : kernel.function->getEntryBlock()) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) variables.push_back(variable);
  }
  return variables;
}

/// Calls `begin` with a builder at each place where the variable starts a life, and drops the lifetime
/// markers.
void at_each_birth(Kernel& kernel, llvm::AllocaInst& variable, llvm::function_ref<void(Builder&)> begin) {
  llvm::SmallVector<llvm::LifetimeIntrinsic*> markers;
  for (llvm::User* user : variable.users()) {
    if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) markers.push_back(marker);
  }
  bool born = false;
  for (llvm::LifetimeIntrinsic* marker : markers) {
    if (marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start) {
      Builder builder(marker);
      begin(builder);
      born = true;
    }
    marker->eraseFromParent();
  }
  if (born) return;
  Builder builder(&kernel.function->getEntryBlock().getSingleSuccessor()->front());
  begin(builder);
}

/// Returns whether there was anything to promote.
bool promote_scalars(Kernel& kernel, llvm::DominatorTree& dominators) {
  auto scalars = variables_of(kernel);
  llvm::erase_if(scalars, [](const llvm::AllocaInst* variable) {
    return variable->getAllocatedType()->isAggregateType() || variable->isArrayAllocation() ||
           !llvm::isAllocaPromotable(variable) ||
           llvm::any_of(variable->users(), [&](const llvm::User* user) {
             // LLVM would also promote a variable that is accessed as another type, and so perhaps out of
             // bounds.
             return llvm::isa<llvm::LoadInst, llvm::StoreInst>(user) &&
                    llvm::getLoadStoreType(user) != variable->getAllocatedType();
           });
  });
  for (llvm::AllocaInst* scalar : scalars) {
    at_each_birth(kernel, *scalar, [&](Builder& builder) {
      builder.CreateStore(llvm::Constant::getNullValue(scalar->getAllocatedType()), scalar);
    });
  }
  llvm::PromoteMemToReg(scalars, dominators);
  return !scalars.empty();
}

void make_object(Kernel& kernel, llvm::AllocaInst& variable) {
  llvm::Value* index = kernel.setup().getInt32(kernel.layout.objects.size());
  const auto size = variable.getAllocationSize(kernel.data_layout());
  kernel.layout.objects.push_back({.declaration = declaration_of(variable),
                                   .space = Space::Private,
                                   .size = size ? size->getFixedValue() : UINT64_MAX});
  kernel.object_hosts.push_back(nullptr);
  at_each_birth(kernel, variable,
                [&](Builder& builder) { call_primitive(builder, Primitive::Declare, {index}); });
  Builder builder(&variable);
  replace_and_erase(variable, call_primitive(builder, Primitive::Object, {index}, variable.getType()));
}

}  // namespace

void promote_variables(Kernel& kernel) {
  llvm::DominatorTree dominators(*kernel.function);
  // Promoting a pointer can free the variable that it pointed to.
  while (promote_scalars(kernel, dominators)) {
  }
  for (llvm::AllocaInst* variable : variables_of(kernel)) make_object(kernel, *variable);
}

}  // namespace kernscope::emulator
