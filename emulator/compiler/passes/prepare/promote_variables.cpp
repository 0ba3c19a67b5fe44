#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/ir/liveness.hpp"
#include "emulator/compiler/ir/long_blocks.hpp"
#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/ir/ssa_builder.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

llvm::SmallVector<llvm::AllocaInst*> variables_of(const Kernel& kernel) {
  llvm::SmallVector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : kernel.function->getEntryBlock()) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) variables.push_back(variable);
  }
  return variables;
}

/// Calls `begin` with a builder at each place where the variable starts a life, and `end`, if there is one,
/// where it ends one. Drops the lifetime markers.
void replace_lifetimes(Kernel& kernel, llvm::AllocaInst& variable, llvm::function_ref<void(Builder&)> begin,
                       llvm::function_ref<void(Builder&)> end = {}) {
  bool born = false;
  for (llvm::User* user : llvm::to_vector(variable.users())) {
    auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
    if (marker == nullptr) continue;
    Builder builder(marker);
    if (marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start) {
      begin(builder);
      born = true;
    } else if (end) {
      end(builder);
    }
    marker->eraseFromParent();
  }
  if (born) return;
  Builder builder(&kernel.function->getEntryBlock().getSingleSuccessor()->front());
  begin(builder);
}

/// Such a scalar stays in memory, where the access is checked.
bool may_be_used_out_of_scope(const llvm::AllocaInst& variable) {
  llvm::SmallVector<const llvm::Instruction*> uses;
  llvm::SmallVector<const llvm::Instruction*> starts;
  llvm::SmallVector<const llvm::Instruction*> ends;
  for (const llvm::User* user : variable.users()) {
    if (const auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) {
      (marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start ? starts : ends).push_back(marker);
    } else {
      uses.push_back(llvm::cast<llvm::Instruction>(user));
    }
  }
  return may_outlive(uses, starts, ends);
}

/// A store through a pointer may stand for only some of a vector's components. SSA has only whole values, so
/// it must carry the others over.
void complete_partial_stores(llvm::AllocaInst& variable) {
  for (llvm::User* user : llvm::to_vector(variable.users())) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store == nullptr || components_of(*store) == 0) continue;
    const unsigned width = component_count(variable.getAllocatedType());
    llvm::SmallVector<int> sources;
    for (unsigned component = 0; component < width; ++component)
      sources.push_back((components_of(*store) >> component & 1) != 0 ? width + component : component);
    Builder builder(store);
    llvm::Value* old = builder.CreateLoad(variable.getAllocatedType(), &variable);
    builder.CreateStore(builder.CreateShuffleVector(old, store->getValueOperand(), sources), &variable);
    store->eraseFromParent();
  }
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
        call_primitive(builder, Primitive::Read, {load, builder.getInt32(kernel.tables.scalar_reads.size())},
                       load->getType());
    load->replaceUsesWithIf(read, [&](const llvm::Use& use) { return use.getUser() != read; });
    kernel.tables.scalar_reads.push_back({declaration_of(variable), kernel.add_site(*load)});
  }
  return !loads.empty();
}

/// Returns whether there was anything to promote.
bool promote_scalars(Kernel& kernel, const llvm::DominatorTree& dominators) {
  auto scalars = variables_of(kernel);
  // No pointer leads to a register of PTX.
  const bool may_dangle = kernel.signature.api == Api::OpenCL;
  llvm::erase_if(scalars, [&](const llvm::AllocaInst* variable) {
    return !can_be_ssa(*variable) || (may_dangle && may_be_used_out_of_scope(*variable));
  });
  const std::optional<Variation>& variation = kernel.specialisation.variation;
  const bool is_spoiled = variation && variation->spoiling == Spoiling::NeverWritten;
  for (llvm::AllocaInst* scalar : scalars) {
    complete_partial_stores(*scalar);
    llvm::Type* type = scalar->getAllocatedType();
    const bool doubtful =
        is_spoiled || (kernel.specialisation.uninit && mark_doubtful_reads(kernel, *scalar, dominators));
    replace_lifetimes(kernel, *scalar, [&](Builder& builder) {
      llvm::Value* zero = llvm::Constant::getNullValue(type);
      builder.CreateStore(doubtful ? call_primitive(builder, Primitive::Undefined, {}, type) : zero, scalar);
    });
  }
  promote(*kernel.function, scalars);
  return !scalars.empty();
}

/// The debugger needs its variables where the DWARF says.
bool may_split(const Kernel& kernel) {
  return kernel.program.provenance == Provenance::DebugPtx && !kernel.program.source_map;
}

bool unroll(Kernel& kernel, llvm::DominatorTree& dominators) {
  if (!may_split(kernel) || !unroll_loops_over_addresses(kernel)) return false;
  dominators.recalculate(*kernel.function);
  return true;
}

/// Returns whether there was anything to split.
bool split_variables(Kernel& kernel) {
  if (!may_split(kernel)) return false;
  simplify_registers(kernel);
  bool has_split = forward_addresses(kernel);
  for (llvm::AllocaInst* variable : variables_of(kernel)) has_split |= split_variable(*variable);
  return has_split;
}

void make_object(Kernel& kernel, llvm::AllocaInst& variable) {
  llvm::Value* index = kernel.setup().getInt32(kernel.tables.objects.size());
  const auto size = variable.getAllocationSize(kernel.data_layout());
  kernel.tables.objects.push_back({.declaration = declaration_of(variable),
                                   .space = Space::Private,
                                   .size = size ? size->getFixedValue() : UINT64_MAX});
  kernel.object_hosts.push_back(nullptr);
  replace_lifetimes(
      kernel, variable,
      [&](Builder& builder) {
        call_primitive(builder, Primitive::Declare, {index});
        call_primitive(builder, Primitive::InScope, {index, builder.getTrue()});
      },
      [&](Builder& builder) { call_primitive(builder, Primitive::InScope, {index, builder.getFalse()}); });
  for (llvm::User* user : llvm::to_vector(variable.users())) {
    if (primitive_of(*user) == Primitive::InScope) user->setOperand(0, index);
  }
  Builder builder(&variable);
  replace_and_erase(variable, call_primitive(builder, Primitive::Object, {index}, variable.getType()));
}

}  // namespace

void promote_variables(Kernel& kernel) {
  // Later passes look for what a statement does within one block.
  split_long_blocks(*kernel.function, llvm::IsaPred<llvm::LifetimeIntrinsic>);
  llvm::DominatorTree dominators(*kernel.function);
  // Promoting a pointer can free the variable that it pointed to.
  while (promote_scalars(kernel, dominators) || split_variables(kernel) || unroll(kernel, dominators)) {
  }
  for (llvm::AllocaInst* variable : variables_of(kernel)) make_object(kernel, *variable);
  // A recursive function's variables lie on an explicit stack, and are not objects of their own.
  for (llvm::CallInst* marker : calls_to(Primitive::InScope, *kernel.function)) {
    if (!llvm::isa<llvm::ConstantInt>(marker->getArgOperand(0))) marker->eraseFromParent();
  }
}

}  // namespace kernscope::core::emulator
