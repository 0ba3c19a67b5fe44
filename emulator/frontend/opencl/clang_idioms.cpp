#include "emulator/frontend/opencl/clang_idioms.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "emulator/frontend/opencl/declarations.hpp"
#include "emulator/ir/primitives.hpp"

namespace kernscope::emulator::opencl {
namespace {

constexpr unsigned kMaxLanes = 16;

std::uint64_t all_lanes(const llvm::Value& vector) {
  return (std::uint64_t{1} << lane_count(vector.getType())) - 1;
}

/// The lanes of `vector` that its users look at.
std::uint64_t used_lanes(const llvm::Value& vector) {
  const auto width = static_cast<int>(lane_count(vector.getType()));
  std::uint64_t used = 0;
  for (const llvm::Use& use : vector.uses()) {
    const auto* extract = llvm::dyn_cast<llvm::ExtractElementInst>(use.getUser());
    const auto* index =
        extract != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(extract->getIndexOperand()) : nullptr;
    const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(use.getUser());
    if (index != nullptr && index->getValue().ult(width)) {
      used |= std::uint64_t{1} << index->getZExtValue();
    } else if (shuffle != nullptr && lane_count(shuffle->getType()) <= kMaxLanes) {
      const std::uint64_t wanted = used_lanes(*shuffle);
      for (const auto [lane, source] : llvm::enumerate(shuffle->getShuffleMask())) {
        const int own = source - static_cast<int>(use.getOperandNo()) * width;
        if (own >= 0 && own < width && (wanted >> lane & 1) != 0) used |= std::uint64_t{1} << own;
      }
    } else {
      return all_lanes(vector);
    }
  }
  return used;
}

/// The lanes that `store` changes. Removes the load that only carried the others over.
std::uint64_t changed_lanes(llvm::StoreInst& store) {
  auto* merge = llvm::dyn_cast<llvm::Instruction>(store.getValueOperand());
  const std::uint64_t all = all_lanes(*store.getValueOperand());
  if (!llvm::isa_and_nonnull<llvm::InsertElementInst, llvm::ShuffleVectorInst>(merge)) return all;
  auto* old = llvm::dyn_cast<llvm::LoadInst>(merge->getOperand(0));
  const bool updates = old != nullptr && old->hasOneUse() && old->getType() == merge->getType() &&
                       old->getPointerOperand() == store.getPointerOperand();
  std::uint64_t changed = 0;
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(merge)) {
    const llvm::ArrayRef<int> mask = shuffle->getShuffleMask();
    if (lane_count(shuffle->getOperand(0)->getType()) == 3 &&
        llvm::isa<llvm::UndefValue>(shuffle->getOperand(1)) && mask.equals({0, 1, 2, 3})) {
      return 0b111;
    }
    if (!updates || llvm::isa<llvm::UndefValue>(shuffle->getOperand(1))) return all;
    for (const auto [lane, source] : llvm::enumerate(mask)) {
      if (std::cmp_not_equal(source, lane)) changed |= std::uint64_t{1} << lane;
    }
  } else {
    const auto* index = llvm::dyn_cast<llvm::ConstantInt>(merge->getOperand(2));
    if (!updates || index == nullptr || index->getValue().uge(lane_count(merge->getType()))) return all;
    changed = std::uint64_t{1} << index->getZExtValue();
  }
  replace_and_erase(*old, llvm::Constant::getNullValue(old->getType()));
  return changed;
}

bool has_lanes(const llvm::Type* type) {
  return type->isVectorTy() && lane_count(type) <= kMaxLanes && type->getScalarSizeInBits() % 8 == 0;
}

llvm::Value* lower_pointer_annotation(llvm::IntrinsicInst& call) {
  llvm::StringRef text;
  unsigned index = 0;
  llvm::getConstantStringInfo(call.getArgOperand(1), text);
  if (!text.consume_front(kMemberAnnotation) || text.getAsInteger(10, index)) return call.getArgOperand(0);
  Builder builder(&call);
  return call_primitive(builder, Primitive::Member, {call.getArgOperand(0), builder.getInt32(index)},
                        call.getType());
}

}  // namespace

void unwrap_kernels(ProgramIR& program) {
  for (const KernelSignature& kernel : program.kernels) {
    llvm::Function* stub = program.module->getFunction(kernel.name);
    llvm::Function* body = program.module->getFunction("__clang_ocl_kern_imp_" + kernel.name);
    if (stub == nullptr || body == nullptr || body->isDeclaration()) {
      throw InputError(kernel.where,
                       "kernel '" + kernel.name + "' has no external definition; remove 'inline'");
    }
    body->takeName(stub);
    stub->replaceAllUsesWith(body);
    stub->eraseFromParent();
  }
}

void narrow_vector_accesses(llvm::Function& function) {
  // A store erases only loads that come before it.
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      // A private vector is stored whole, so that it can live in a register.
      const bool is_private =
          llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(store->getPointerOperand()));
      if (is_private || !has_lanes(store->getValueOperand()->getType())) continue;
      if (const auto lanes = changed_lanes(*store); lanes != all_lanes(*store->getValueOperand()))
        set_lanes(*store, lanes);
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      if (!has_lanes(load->getType())) continue;
      const std::uint64_t lanes = used_lanes(*load);
      // `p->wzyx = v` loads the old vector and never looks at it.
      if (load->use_empty()) {
        load->eraseFromParent();
      } else if (lanes != all_lanes(*load)) {
        set_lanes(*load, lanes);
      }
    }
  }
}

void lower_clang_builtins(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    Builder builder(&instruction);
    if (llvm::isa<llvm::UnreachableInst>(instruction)) call_primitive(builder, Primitive::Trap);
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    switch (call != nullptr ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic) {
      case llvm::Intrinsic::ptr_annotation: replace_and_erase(*call, lower_pointer_annotation(*call)); break;
      case llvm::Intrinsic::trap:
      case llvm::Intrinsic::debugtrap:
        replace_and_erase(*call, call_primitive(builder, Primitive::Trap));
        break;
      case llvm::Intrinsic::annotation:
      case llvm::Intrinsic::var_annotation:
      case llvm::Intrinsic::prefetch:
      case llvm::Intrinsic::expect: replace_and_erase(*call, call->getArgOperand(0)); break;
      default: break;
    }
  }
}

}  // namespace kernscope::emulator::opencl
