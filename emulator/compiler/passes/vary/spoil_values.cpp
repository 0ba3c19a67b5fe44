#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/vary/vary.hpp"

namespace kernscope::core::emulator {
namespace {

bool is_number(const llvm::Type& type) { return type.isIntOrIntVectorTy() || type.isFPOrFPVectorTy(); }

llvm::Type* bits_type(llvm::Type* type) {
  return type->getWithNewType(llvm::Type::getIntNTy(type->getContext(), type->getScalarSizeInBits()));
}

llvm::Value* junk_of(Builder& builder, llvm::Type* type, std::uint8_t byte) {
  const unsigned width = type->getScalarSizeInBits();
  const llvm::APInt bits =
      llvm::APInt::getSplat(std::max(width, 8U), llvm::APInt(8, byte)).zextOrTrunc(width);
  return builder.CreateBitCast(llvm::ConstantInt::get(bits_type(type), bits), type);
}

/// Differs in its lowest bit, and if it is a float, by about an eighth.
llvm::Value* spoiled(Builder& builder, llvm::Value* value) {
  llvm::Type* type = value->getType();
  if (!is_number(*type)) return value;
  const unsigned width = type->getScalarSizeInBits();
  const std::uint64_t high = width == 64 ? std::uint64_t{1} << 49 : std::uint64_t{1} << width * 5 / 8 % 64;
  llvm::Value* step = llvm::ConstantInt::get(bits_type(type), high | 1);
  return builder.CreateBitCast(builder.CreateAdd(builder.CreateBitCast(value, bits_type(type)), step), type);
}

void spoil_result(llvm::Instruction& instruction) {
  change_result(instruction, [&](Builder& after) { return spoiled(after, &instruction); });
}

void spoil_access(const Access& access) {
  llvm::Instruction& instruction = *access.instruction;
  Builder builder(&instruction);
  if (llvm::isa<llvm::LoadInst>(instruction)) spoil_result(instruction);
  if (!llvm::isa<llvm::StoreInst, llvm::AtomicRMWInst>(instruction)) return;
  llvm::Use& value = instruction.getOperandUse(1 - access.pointer_operand);
  value.set(spoiled(builder, value));
}

void spoil_bad_read(const Access& access, std::uint8_t junk) {
  if (access.refused == nullptr || !reads(access.kind)) return;
  Builder builder(access.refused->getTerminator());
  if (auto* merged = llvm::dyn_cast<llvm::PHINode>(access.result);
      merged != nullptr && is_number(*merged->getType()))
    merged->setIncomingValueForBlock(access.refused, junk_of(builder, merged->getType(), junk));
  for (llvm::Instruction& instruction : *access.refused) {
    if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&instruction)) fill->setValue(builder.getInt8(junk));
  }
}

void spoil_never_written(Kernel& kernel, std::uint8_t junk) {
  for (llvm::CallInst* call : calls_to(Primitive::Undefined, *kernel.function)) {
    Builder builder(call);
    if (is_number(*call->getType())) call->replaceAllUsesWith(junk_of(builder, call->getType(), junk));
  }
}

}  // namespace

void spoil_values(Kernel& kernel, const std::vector<Access>& accesses, const Variation& variation) {
  if (variation.spoiling == Spoiling::NeverWritten) spoil_never_written(kernel, variation.junk);
  for (const Access& access : accesses) {
    if (!llvm::is_contained(variation.spoiled, kernel.tables.sites[access.site].where)) continue;
    if (variation.spoiling == Spoiling::BadReads) spoil_bad_read(access, variation.junk);
    if (variation.spoiling == Spoiling::Values) spoil_access(access);
  }
  if (variation.spoiling != Spoiling::Values) return;
  for (llvm::Instruction& instruction : llvm::instructions(*kernel.function)) {
    if (instruction.isIntDivRem() &&
        llvm::is_contained(variation.spoiled, source_location(nearest_location(instruction))))
      spoil_result(instruction);
  }
}

}  // namespace kernscope::core::emulator
