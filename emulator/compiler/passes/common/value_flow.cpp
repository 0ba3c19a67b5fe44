#include "emulator/compiler/passes/common/value_flow.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>

#include "emulator/compiler/ir/primitives.hpp"

namespace kernscope::core::emulator {
namespace {

bool are_alike(const llvm::Value* a, const llvm::Value* b, unsigned depth) {
  if (a == b) return true;
  const auto* first = llvm::dyn_cast<llvm::Instruction>(a);
  const auto* second = llvm::dyn_cast<llvm::Instruction>(b);
  if (depth == 0 || first == nullptr || second == nullptr || !first->isSameOperationAs(second)) return false;
  // An address that is loaded twice, from a struct of the kernel's own, is as good as the same.
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(first);
  if (llvm::isa<llvm::PHINode, llvm::AllocaInst>(first) || first->isAtomic() ||
      (load != nullptr && !load->isSimple()) || primitive_of(*first) == Primitive::WarpOp)
    return false;
  return llvm::all_of(llvm::zip(first->operand_values(), second->operand_values()), [&](const auto& pair) {
    return are_alike(std::get<0>(pair), std::get<1>(pair), depth - 1);
  });
}

}  // namespace

bool is_same_value(const llvm::Value* a, const llvm::Value* b) { return are_alike(a, b, 10); }

bool only_moves(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::CastInst, llvm::PHINode, llvm::FreezeInst, llvm::ExtractElementInst,
                   llvm::InsertElementInst, llvm::ShuffleVectorInst, llvm::ExtractValueInst,
                   llvm::InsertValueInst>(instruction) ||
         primitive_of(instruction) == Primitive::Read;
}

bool must_be_in(Space space, const Kernel& kernel, const llvm::Value* pointer) {
  llvm::SetVector<const llvm::Value*> pointers;
  pointers.insert(pointer);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    llvm::SmallVector<const llvm::Value*> bases;
    llvm::getUnderlyingObjects(pointers[next], bases, nullptr, 0);
    for (const llvm::Value* base : bases) {
      const auto primitive = primitive_of(*base);
      const auto* call = llvm::dyn_cast<llvm::CallInst>(base);
      if (primitive == Primitive::Member || primitive == Primitive::Read) {
        pointers.insert(call->getArgOperand(0));
      } else if (primitive != Primitive::Object ||
                 kernel.tables.objects[constant_operand(*call, 0)].space != space) {
        return false;
      }
    }
  }
  return true;
}

bool flows_to(const llvm::Value& value,
              llvm::function_ref<Flow(const llvm::Use&, const llvm::Instruction&)> visit) {
  llvm::SmallSetVector<const llvm::Value*, 16> carriers;
  carriers.insert(&value);
  for (std::size_t next = 0; next < carriers.size(); ++next) {
    for (const llvm::Use& use : carriers[next]->uses()) {
      const Flow flow = visit(use, *llvm::cast<llvm::Instruction>(use.getUser()));
      if (flow == Flow::Found) return true;
      if (flow == Flow::GoesOn) carriers.insert(use.getUser());
      if (flow != Flow::GoesOnInLoads) continue;
      for (const llvm::User* other : llvm::getLoadStorePointerOperand(use.getUser())->users()) {
        if (llvm::isa<llvm::LoadInst>(other)) carriers.insert(other);
      }
    }
  }
  return false;
}

}  // namespace kernscope::core::emulator
