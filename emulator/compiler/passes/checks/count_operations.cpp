#include <llvm/IR/IntrinsicInst.h>

#include "emulator/abi/image_call.hpp"
#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/checks/checks.hpp"

namespace kernscope::core::emulator {
namespace {

/// By the address space of the pointer that the access starts from.
std::string space_name(const Kernel& kernel, const llvm::Value* pointer) {
  for (const llvm::Value* base = pointer;;) {
    if (primitive_of(*base) == Primitive::Object) {
      constexpr std::array kNames{"global", "constant", "local", "private"};
      const std::uint64_t object = constant_operand(*llvm::cast<llvm::CallInst>(base), 0);
      return kNames.at(static_cast<std::size_t>(kernel.tables.objects[object].space));
    }
    if (!llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(base) &&
        primitive_of(*base) != Primitive::Member)
      break;
    base = llvm::cast<llvm::User>(base)->getOperand(0);
  }
  switch (pointer->getType()->getPointerAddressSpace()) {
    case 1: return "global";
    case kLocalAddressSpace: return "local";
    case 4: return "constant";
    default: return "generic";
  }
}

/// Empty for one that the source has no operation for.
std::string name_of_primitive(Primitive primitive, const llvm::CallInst& call) {
  switch (primitive) {
    case Primitive::Barrier: return "barrier";
    case Primitive::Fence: return "fence";
    case Primitive::GroupOp: return "group function";
    case Primitive::WarpOp: return "warp or sub-group operation";
    case Primitive::Print: return "printf";
    case Primitive::Image:
      if (reads_pixel(enum_operand<ImageCall>(call, 0))) return "read image";
      return writes_pixel(enum_operand<ImageCall>(call, 0)) ? "write image" : "";
    default: return "";
  }
}

OperationCount count_call(const llvm::CallInst& call) {
  if (const auto primitive = primitive_of(call)) return {.operation = name_of_primitive(*primitive, call)};
  if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(block->getLength());
    return {.operation = llvm::isa<llvm::MemSetInst>(block) ? "fill" : "copy",
            .bytes = size != nullptr ? size->getZExtValue() : 0};
  }
  llvm::StringRef symbol = call.getCalledFunction()->getName();
  symbol.consume_front("pure.");
  if (symbol.consume_front("llvm.")) return {.operation = "call " + symbol.split('.').first.str()};
  return {.operation = "call " + plain_name(symbol)};
}

OperationCount count_one(const Kernel& kernel, const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return count_call(*call);
  const auto access = [&](const std::string& verb, const llvm::Value* pointer, llvm::Type* type) {
    return OperationCount{
        .operation = (instruction.isAtomic() ? "atomic" : verb) + ' ' + space_name(kernel, pointer),
        .bytes = kernel.data_layout().getTypeStoreSize(type)};
  };
  if (llvm::isa<llvm::LoadInst>(instruction))
    return access("load", instruction.getOperand(0), instruction.getType());
  if (llvm::isa<llvm::StoreInst>(instruction))
    return access("store", instruction.getOperand(1), instruction.getOperand(0)->getType());
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
    return access("", instruction.getOperand(0), instruction.getOperand(1)->getType());
  const bool is_free = llvm::isa<llvm::PHINode, llvm::ReturnInst, llvm::BitCastInst, llvm::AddrSpaceCastInst,
                                 llvm::FreezeInst>(instruction) ||
                       (instruction.isTerminator() && instruction.getNumSuccessors() < 2);
  return {.operation = is_free ? "" : instruction.getOpcodeName()};
}

}  // namespace

std::vector<std::vector<OperationCount>> count_operations(Kernel& kernel) {
  std::vector<std::vector<OperationCount>> blocks;
  for (llvm::BasicBlock& block : llvm::drop_begin(*kernel.function)) {
    std::vector<OperationCount> operations;
    for (const llvm::Instruction& instruction : block) {
      OperationCount one = count_one(kernel, instruction);
      if (one.operation.empty()) continue;
      const llvm::DILocation* location = nearest_location(instruction);
      one.where = location != nullptr ? source_location(location) : kernel.signature.where;
      one.where.column = 0;
      one.count = 1;
      add_counts(operations, {one});
    }
    if (operations.empty()) continue;
    Builder builder(&block, block.getFirstInsertionPt());
    call_service(builder, row_of(calls::count_block), {builder.getInt64(blocks.size())});
    blocks.push_back(std::move(operations));
  }
  return blocks;
}

}  // namespace kernscope::core::emulator
