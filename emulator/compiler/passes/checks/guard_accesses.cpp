#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/passes/checks/scope_flags.hpp"

namespace kernscope::core::emulator {
namespace {

/// A copy gives its destination first, so that a refused source can still write zeros to it.
llvm::SmallVector<Access, 2> accesses_in(llvm::Instruction& instruction, const llvm::DataLayout& layout) {
  const auto single = [&](unsigned pointer, AccessKind kind, llvm::Type* type, llvm::Align alignment) {
    llvm::Value* size = Builder(&instruction).getInt64(layout.getTypeStoreSize(type));
    return llvm::SmallVector<Access, 2>{{&instruction, pointer, kind, size, alignment}};
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    if (load->hasMetadata(llvm::LLVMContext::MD_invariant_load)) return {};
    return single(0, load->isAtomic() ? AccessKind::AtomicRead : AccessKind::Read, load->getType(),
                  load->getAlign());
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    return single(1, store->isAtomic() ? AccessKind::AtomicWrite : AccessKind::Write,
                  store->getOperand(0)->getType(), store->getAlign());
  }
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
    llvm::Type* type = instruction.getOperand(1)->getType();
    return single(0, AccessKind::AtomicUpdate, type, llvm::Align(layout.getTypeStoreSize(type)));
  }
  auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
  if (block == nullptr) return {};
  Builder builder(block);
  // A value of our own: the length may be a load, whose users are about to be redirected.
  llvm::Value* size =
      builder.CreateAdd(builder.CreateZExt(block->getLength(), builder.getInt64Ty()), builder.getInt64(0));
  llvm::SmallVector<Access, 2> accesses{
      {block, 0, AccessKind::Write, size, block->getDestAlign().valueOrOne()}};
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block)) {
    accesses.push_back({copy, 1, AccessKind::Read, size, copy->getSourceAlign().valueOrOne()});
  }
  return accesses;
}

/// Address arithmetic may have come to stand between an atomic and its Ordering.
llvm::CallInst* ordering_of(llvm::Instruction& atomic) {
  for (llvm::Instruction* at = atomic.getPrevNode(); at != nullptr && !at->isAtomic();
       at = at->getPrevNode()) {
    if (primitive_of(*at) == Primitive::Ordering) return llvm::cast<llvm::CallInst>(at);
  }
  return nullptr;
}

/// Whether `size` bytes at `offset` lie within `extent`. With a constant size it is one comparison in a loop.
llvm::Value* fits(Kernel& kernel, Builder& builder, llvm::Value* offset, llvm::Value* size,
                  llvm::Value* extent) {
  const auto* known_size = llvm::dyn_cast<llvm::ConstantInt>(size);
  if (known_size != nullptr && known_size->isZero()) return builder.getTrue();
  llvm::Value* last = builder.CreateSub(size, builder.getInt64(1));
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(extent);
      known != nullptr && known_size != nullptr)
    return builder.CreateICmpULT(offset,
                                 builder.getInt(known->getValue().usub_sat(known_size->getValue() - 1)));
  const auto* field = llvm::dyn_cast<llvm::Instruction>(extent);
  Builder& early = known_size != nullptr && field != nullptr && field->getParent()->isEntryBlock()
                       ? kernel.setup()
                       : builder;
  llvm::Value* inside =
      builder.CreateICmpULT(offset, early.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, extent, last));
  return known_size != nullptr ? inside : builder.CreateOr(inside, builder.CreateIsNull(size));
}

/// The declaration of a copy or fill names the address spaces of its pointers.
void redeclare(llvm::MemIntrinsic& block) {
  llvm::SmallVector<llvm::Type*> types{block.getRawDest()->getType(), block.getLength()->getType()};
  if (llvm::isa<llvm::MemTransferInst>(block))
    types.insert(types.begin() + 1, block.getArgOperand(1)->getType());
  block.setCalledFunction(
      llvm::Intrinsic::getOrInsertDeclaration(block.getModule(), block.getIntrinsicID(), types));
}

class Guard {
 public:
  Guard(Kernel& kernel, Access& access) : kernel_(kernel), access_(access), builder_(access.instruction) {}

  void insert(const ScopeFlags& scopes) {
    check_scope(scopes);
    check_alignment();
    llvm::Value* allowed = is_allowed();
    if (const auto* always = llvm::dyn_cast<llvm::Constant>(allowed);
        always == nullptr || always->isNullValue()) {
      branch_on(allowed);
    }
    builder_.SetInsertPoint(access_.instruction);
    const auto object = target().reach.only_object();
    llvm::Value* start = object ? kernel_.object_hosts[*object] : nullptr;
    if (start == nullptr) start = host_address(kernel_, builder_, target(), offsetof(Object, host));
    access_.host = builder_.CreatePtrAdd(start, target().offset);
    access_.instruction->setOperand(access_.pointer_operand, access_.host);
    if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(access_.instruction)) redeclare(*block);
  }

 private:
  [[nodiscard]] const Target& target() const { return access_.target; }

  /// The access is still carried out: on a device too, the variable's memory is usually still there.
  void check_scope(const ScopeFlags& scopes) {
    llvm::Value* has_ended = scopes.has_ended(builder_, target());
    if (has_ended == nullptr) return;
    begin_rare_case(builder_, has_ended);
    kernel_.call_at_site(builder_, calls::out_of_scope, access_.site, target().descriptor, target().offset,
                         access_.size);
    builder_.SetInsertPoint(access_.instruction);
  }

  void check_alignment() {
    const llvm::KnownBits known = llvm::computeKnownBits(target().offset, kernel_.data_layout());
    if (known.countMinTrailingZeros() >= llvm::Log2(access_.alignment)) return;
    access_.misaligned =
        builder_.CreateIsNotNull(builder_.CreateAnd(target().offset, access_.alignment.value() - 1));
    begin_rare_case(builder_, access_.misaligned);
    kernel_.call_at_site(builder_, calls::misaligned, access_.site, target().descriptor, target().offset,
                         access_.size);
    builder_.SetInsertPoint(access_.instruction);
  }

  /// How many of the object's bytes this kind of access may touch.
  llvm::Value* extent() {
    if (const auto index = target().reach.only_object()) {
      const ObjectInfo& object = kernel_.tables.objects[*index];
      if (object.space == Space::Constant && writes(access_.kind)) return builder_.getInt64(0);
      if (!object.parameter && !object.is_dynamic_shared && object.space != Space::Global)
        return builder_.getInt64(object.size);
    }
    const auto field = [&](std::size_t offset) { return object_field(kernel_, builder_, target(), offset); };
    if (!writes(access_.kind)) return field(offsetof(Object, readable));
    llvm::Value* writable = field(offsetof(Object, writable));
    if (!reads(access_.kind)) return writable;
    return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, writable, field(offsetof(Object, readable)));
  }

  llvm::Value* is_allowed() {
    llvm::Value* allowed = fits(kernel_, builder_, target().offset, access_.size, extent());
    if (!target().reach.in_member) return allowed;
    llvm::Value* position = builder_.CreateSub(target().offset, target().window.start);
    return builder_.CreateAnd(allowed, fits(kernel_, builder_, position, access_.size, target().window.size));
  }

  void branch_on(llvm::Value* allowed) {
    llvm::Instruction* instruction = access_.instruction;
    llvm::Instruction* carried_out = nullptr;
    llvm::Instruction* refused = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(allowed, instruction->getIterator(), &carried_out, &refused,
                                        llvm::MDBuilder(builder_.getContext()).createLikelyBranchWeights());
    access_.join = instruction->getParent();
    access_.refused = refused->getParent();
    instruction->moveBefore(carried_out->getIterator());
    builder_.SetInsertPoint(refused);
    if (target().reach.in_member) {
      kernel_.call_at_site(builder_, calls::bad_member_access, access_.site, target().descriptor,
                           target().offset, access_.size, target().window.member, target().window.start);
    } else {
      kernel_.call_at_site(builder_, calls::bad_access, access_.site, target().descriptor, target().offset,
                           access_.size);
    }
    if (llvm::isa<llvm::MemTransferInst>(instruction) && access_.kind == AccessKind::Read) {
      builder_.CreateMemSet(instruction->getOperand(0), builder_.getInt8(0), access_.size, llvm::Align(1));
    }
    if (instruction->use_empty()) return;
    access_.result = access_.after(instruction);
    instruction->replaceUsesWithIf(access_.result,
                                   [&](const llvm::Use& use) { return use.getUser() != access_.result; });
  }

  Kernel& kernel_;
  Access& access_;
  Builder builder_;
};

}  // namespace

std::vector<Access> find_accesses(Kernel& kernel, const Pointers& pointers) {
  std::vector<Access> accesses;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(kernel.function)) {
    for (llvm::Instruction& instruction : *block) {
      instruction.dropDbgRecords();  // They have been read, and would end up on the phis that we add.
      llvm::append_range(accesses, accesses_in(instruction, kernel.data_layout()));
    }
  }
  for (Access& access : accesses) {
    access.pointer = access.instruction->getOperand(access.pointer_operand);
    access.target = pointers.target_of(access.pointer);
    access.result = access.instruction;
    if (is_atomic(access.kind)) access.ordering = ordering_of(*access.instruction);
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(access.instruction);
    access.only_carries_over = load != nullptr && only_carries_over(*load);
    access.site = kernel.add_site(*access.instruction);
    kernel.tables.sites.back().access = access.kind;
    kernel.tables.sites.back().alignment = access.alignment.value();
  }
  return accesses;
}

void guard_accesses(Kernel& kernel, const Pointers& pointers, std::vector<Access>& accesses) {
  const ScopeFlags scopes(kernel, pointers, accesses);
  // Splitting a block moves what follows the split, so the last instruction goes first.
  for (std::size_t end = accesses.size(); end > 0;) {
    const std::size_t first = end - (llvm::isa<llvm::MemTransferInst>(accesses[end - 1].instruction) ? 2 : 1);
    for (std::size_t i = first; i < end; ++i) Guard(kernel, accesses[i]).insert(scopes);
    end = first;
  }
}

}  // namespace kernscope::core::emulator
