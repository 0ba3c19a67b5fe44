#include "emulator/compiler/passes/prepare/address_flow.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace kernscope::core::emulator {
namespace {

using Kind = AddressFacts::Kind;

bool is_plain(const AddressFacts& facts) { return facts.kind == Kind::Null || facts.kind == Kind::Number; }

AddressFacts joined(AddressFacts a, AddressFacts b) {
  if (a.kind > b.kind) std::swap(a, b);
  if (a.kind == Kind::Unseen || !b.is_pointer()) return b;
  if (a.kind == Kind::Number || (a.is_pointer() && a.narrow != b.narrow)) return {Kind::Mixed};
  return {Kind::Pointer, b.narrow, a.spaces | b.spaces, a.object == b.object ? a.object : nullptr,
          a.in_member || b.in_member};
}

}  // namespace

AddressFlow::AddressFlow(const Kernel& kernel) : kernel_(kernel) {
  std::vector<llvm::Instruction*> integers;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(kernel.function)) {
    for (llvm::Instruction& instruction : *block) {
      if (!instruction.getType()->isVoidTy() && !instruction.getType()->isPointerTy())
        integers.push_back(&instruction);
    }
  }
  for (const llvm::Instruction* integer : integers) facts_[integer] = {};
  for (bool changed = true; changed;) {
    changed = false;
    for (llvm::Instruction* integer : integers) {
      const AddressFacts facts = joined(facts_of(integer), derive(*integer));
      changed |= facts != std::exchange(facts_[integer], facts);
    }
  }
  llvm::copy_if(integers, std::back_inserter(pointers_),
                [&](const llvm::Value* value) { return facts_of(value).is_pointer(); });
}

AddressFacts AddressFlow::facts_of(const llvm::Value* value) const {
  if (const auto found = facts_.find(value); found != facts_.end()) return found->second;
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  return {constant != nullptr && constant->isNullValue() ? Kind::Null : Kind::Number};
}

AddressFacts AddressFlow::start_of(llvm::Value* object) const {
  if (primitive_of(*object) == Primitive::Member) {
    // Its operand is an Address.
    AddressFacts facts =
        facts_of(llvm::cast<llvm::User>(llvm::cast<llvm::User>(object)->getOperand(0))->getOperand(0));
    if (facts.kind == Kind::Unseen) return facts;
    if (!facts.is_pointer() || facts.narrow) facts = {Kind::Pointer, false, kAllSpaces};
    facts.in_member = true;
    return facts;
  }
  if (primitive_of(*object) != Primitive::Object) return {Kind::Mixed};
  const Space space = kernel_.tables.objects[constant_operand(*llvm::cast<llvm::CallInst>(object), 0)].space;
  return {Kind::Pointer, false, space_bit(space), object};
}

AddressFacts AddressFlow::computed_from(const llvm::Instruction& instruction) const {
  const bool plain = llvm::all_of(instruction.operand_values(), [&](const llvm::Value* value) {
    return facts_of(value).kind < Kind::Pointer;
  });
  return {plain ? Kind::Number : Kind::Mixed};
}

AddressFacts AddressFlow::derive_call(const llvm::CallInst& call) const {
  const auto primitive = primitive_of(call);
  if (primitive == Primitive::Undefined) return {Kind::Null};
  if (primitive == Primitive::Read) return facts_of(call.getArgOperand(0));
  if (primitive != Primitive::Narrow && primitive != Primitive::Widen) return computed_from(call);
  AddressFacts facts = facts_of(call.getArgOperand(0));
  if (!facts.is_pointer()) return {Kind::Mixed};
  facts.narrow = primitive == Primitive::Narrow;
  return facts;
}

AddressFacts AddressFlow::derive_arithmetic(const llvm::Instruction& operation) const {
  const unsigned opcode = operation.getOpcode();
  AddressFacts left = facts_of(operation.getOperand(0));
  AddressFacts right = facts_of(operation.getOperand(1));
  if (opcode == llvm::Instruction::Sub && left.object != nullptr && left == right) return {Kind::Number};
  const llvm::Value* other = operation.getOperand(1);
  if (operation.isCommutative() && right.is_pointer()) {
    std::swap(left, right);
    other = operation.getOperand(0);
  }
  if (!left.is_pointer() || !is_plain(right)) return computed_from(operation);
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(other);
  if (opcode == llvm::Instruction::Add || opcode == llvm::Instruction::Sub) return left;
  if (left.in_member) return {Kind::Mixed};
  // Code aligns and swizzles addresses in their low bits. High bits may hold a tag.
  const bool is_small = constant != nullptr && constant->getValue().isSignedIntN(kWindowOffsetBits - 1);
  if (opcode != llvm::Instruction::And)
    return is_small && !constant->isNegative() ? left : AddressFacts{Kind::Mixed};
  if (!is_small) return {Kind::Mixed};
  return constant->isNegative() ? left : AddressFacts{Kind::Number};
}

AddressFacts AddressFlow::derive(llvm::Instruction& instruction) const {
  switch (instruction.getOpcode()) {
    case llvm::Instruction::PtrToInt: return start_of(instruction.getOperand(0));
    case llvm::Instruction::Select:
      return joined(facts_of(instruction.getOperand(1)), facts_of(instruction.getOperand(2)));
    case llvm::Instruction::PHI: {
      AddressFacts facts;
      for (const llvm::Value* incoming : instruction.operand_values())
        facts = joined(facts, facts_of(incoming));
      return facts;
    }
    case llvm::Instruction::Trunc:
    case llvm::Instruction::ZExt: {
      const AddressFacts facts = facts_of(instruction.getOperand(0));
      const unsigned bits = instruction.getType()->getScalarSizeInBits();
      return facts.narrow && (bits == 32 || bits == 64) ? facts : computed_from(instruction);
    }
    case llvm::Instruction::Add:
    case llvm::Instruction::Sub:
    case llvm::Instruction::And:
    case llvm::Instruction::Or:
    case llvm::Instruction::Xor: return derive_arithmetic(instruction);
    case llvm::Instruction::Call: return derive_call(llvm::cast<llvm::CallInst>(instruction));
    case llvm::Instruction::ICmp: return {Kind::Number};
    default: return instruction.mayReadFromMemory() ? AddressFacts{Kind::Number} : computed_from(instruction);
  }
}

}  // namespace kernscope::core::emulator
