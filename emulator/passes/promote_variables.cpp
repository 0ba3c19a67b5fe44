#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "emulator/ir/liveness.hpp"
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

/// Puts a Read after each load that might see the variable unwritten. Returns whether there is one.
bool mark_doubtful_reads(Kernel& kernel, llvm::AllocaInst& variable, const llvm::DominatorTree& dominators) {
  constexpr std::size_t kStoresTried = 16;
  llvm::SmallVector<llvm::LoadInst*> loads;
  llvm::SmallVector<llvm::StoreInst*> whole_stores;
  for (llvm::User* user : variable.users()) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user); load != nullptr && !only_carries_over(*load))
      loads.push_back(load);
    auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store == nullptr) continue;
    const auto* merge = llvm::dyn_cast<llvm::Instruction>(store->getValueOperand());
    const bool merges = llvm::isa_and_nonnull<llvm::InsertElementInst, llvm::ShuffleVectorInst>(merge);
    const auto* old = merges ? llvm::dyn_cast<llvm::LoadInst>(merge->getOperand(0)) : nullptr;
    if (old == nullptr || old->getPointerOperand() != &variable) whole_stores.push_back(store);
  }
  // Uses are listed last first, and the first store is the likeliest to cover every load.
  const auto tried = llvm::ArrayRef(whole_stores).take_back(kStoresTried);
  llvm::erase_if(loads, [&](const llvm::LoadInst* load) {
    return llvm::any_of(tried,
                        [&](const llvm::StoreInst* store) { return dominators.dominates(store, load); });
  });
  for (llvm::LoadInst* load : loads) {
    Builder builder(load->getNextNode());
    llvm::Value* read =
        call_primitive(builder, Primitive::Read, {load, builder.getInt32(kernel.layout.scalar_reads.size())},
                       load->getType());
    load->replaceUsesWithIf(read, [&](const llvm::Use& use) { return use.getUser() != read; });
    kernel.layout.scalar_reads.push_back({declaration_of(variable), kernel.add_site(*load)});
  }
  return !loads.empty();
}

/// Returns whether there was anything to promote.
bool promote_scalars(Kernel& kernel, llvm::DominatorTree& dominators) {
  auto scalars = variables_of(kernel);
  llvm::erase_if(scalars, [](const llvm::AllocaInst* variable) { return !can_be_ssa(*variable); });
  const std::optional<Variation>& variation = kernel.specialisation.variation;
  const bool is_spoiled = variation && variation->spoiling == Spoiling::NeverWritten;
  for (llvm::AllocaInst* scalar : scalars) {
    llvm::Type* type = scalar->getAllocatedType();
    const bool doubtful =
        is_spoiled || (kernel.specialisation.uninit && mark_doubtful_reads(kernel, *scalar, dominators));
    at_each_birth(kernel, *scalar, [&](Builder& builder) {
      llvm::Value* zero = llvm::Constant::getNullValue(type);
      builder.CreateStore(doubtful ? call_primitive(builder, Primitive::Undefined, {}, type) : zero, scalar);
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
