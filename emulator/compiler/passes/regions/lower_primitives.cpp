#include <llvm/IR/InstIterator.h>

#include "emulator/compiler/passes/regions/regions.hpp"

namespace kernscope::core::emulator {
namespace {

/// Clearing more than this takes long enough that the time limit must get a look in.
constexpr std::uint64_t kSlowToClear = 1 << 16;

llvm::Value* lower_object(Kernel& kernel, llvm::CallInst& call) {
  const std::uint64_t index = constant_operand(call, 0);
  const ObjectInfo& object = kernel.tables.objects[index];
  Builder builder(&call);
  llvm::Value* address = builder.getInt64(word_of(own_address(kernel.tables, index)));
  if (object.variable || (object.parameter && object.space != Space::Local)) {
    llvm::Value* table = kernel.state(offsetof(GroupState, objects));
    address = load_invariant(builder, builder.getInt64Ty(), table,
                             index * sizeof(Object) + offsetof(Object, address));
  }
  return builder.CreateIntToPtr(address, call.getType());
}

/// A new variable reads as zeros: runs repeat exactly, and LLVM never sees an undefined value.
llvm::Value* lower_declare(Kernel& kernel, llvm::CallInst& call) {
  const std::uint64_t index = constant_operand(call, 0);
  const std::uint64_t size = kernel.tables.objects[index].size;
  Builder builder(&call);
  if (size > kSlowToClear) call_primitive(builder, Primitive::Poll);
  if (llvm::Value* shadow = kernel.object_shadows[index]) {
    in(Memory::Definedness, builder.CreateMemSet(shadow, builder.getInt8(0), size, llvm::Align(1)));
  }
  llvm::Value* byte = builder.getInt8(kernel.specialisation.never_written_byte());
  return in(Memory::Private, builder.CreateMemSet(kernel.object_hosts[index], byte, size, llvm::Align(1)));
}

llvm::Value* as_print_value(Builder& builder, llvm::Value* component) {
  llvm::Type* wide = builder.getInt64Ty();
  if (component->getType()->isPointerTy()) return builder.CreatePtrToInt(component, wide);
  if (component->getType()->isIntegerTy()) return builder.CreateSExtOrTrunc(component, wide);
  if (!component->getType()->isFloatingPointTy()) return builder.getInt64(0);
  return builder.CreateBitCast(builder.CreateFPCast(component, builder.getDoubleTy()), wide);
}

llvm::Value* lower_print(Kernel& kernel, llvm::CallInst& call) {
  Builder builder(&call);
  const std::uint32_t site = kernel.add_site(call);
  llvm::SmallVector<llvm::Value*> values{as_print_value(builder, call.getArgOperand(0))};
  for (llvm::Value* argument : llvm::drop_begin(call.args())) {
    llvm::Type* type = argument->getType();
    const auto bits = static_cast<unsigned>(kernel.data_layout().getTypeSizeInBits(type->getScalarType()));
    kernel.tables.sites[site].print_operands.push_back(
        {type->isFPOrFPVectorTy(), bits, component_count(type)});
    for (unsigned component = 0; component < component_count(type); ++component) {
      values.push_back(as_print_value(
          builder, type->isVectorTy() ? builder.CreateExtractElement(argument, component) : argument));
    }
  }
  llvm::Type* array = llvm::ArrayType::get(builder.getInt64Ty(), values.size());
  llvm::Value* block = kernel.setup().CreateAlloca(array);
  builder.CreateLifetimeStart(block);
  for (const auto [index, value] : llvm::enumerate(values)) {
    builder.CreateStore(value, builder.CreateConstGEP2_32(array, block, 0, index));
  }
  llvm::Value* result = kernel.call_at_site(builder, calls::print, site, block);
  builder.CreateLifetimeEnd(block);
  return result;
}

llvm::Value* lower_service(Kernel& kernel, llvm::CallInst& call, RaceMode races) {
  // Copies are made at once, so only the race checks care when they end.
  const bool ends_copies =
      makes_call(call, row_of(calls::commit_copies)) || makes_call(call, row_of(calls::await_copies));
  if (ends_copies && races == RaceMode::Off) return &call;
  Builder builder(&call);
  llvm::SmallVector<llvm::Value*> arguments{kernel.group_state(), kernel.item(),
                                            builder.getInt32(kernel.add_site(call))};
  llvm::append_range(arguments, llvm::drop_begin(call.args()));
  return call_runtime(builder, runtime_calls()[constant_operand(call, 0)], arguments);
}

/// Null if the primitive stays.
llvm::Value* lower(Kernel& kernel, Primitive primitive, llvm::CallInst& call, RaceMode races) {
  switch (primitive) {
    case Primitive::Object: return lower_object(kernel, call);
    case Primitive::Declare: return lower_declare(kernel, call);
    case Primitive::Print: return lower_print(kernel, call);
    case Primitive::Service: return lower_service(kernel, call, races);
    case Primitive::Fence: return Builder(&call).CreateFence(llvm::AtomicOrdering::AcquireRelease);
    case Primitive::Skipped: {
      Builder builder(&call);
      kernel.give_word(builder, kSkippedRow, call.getArgOperand(0));
      return &call;
    }
    case Primitive::LaunchOrder: return &call;
    case Primitive::Undefined: return llvm::Constant::getNullValue(call.getType());
    case Primitive::Read:
    case Primitive::Hidden:
    case Primitive::Member:
    case Primitive::Ordering: return call.getArgOperand(0);
    default: return nullptr;
  }
}

}  // namespace

void lower_primitives(Kernel& kernel, RaceMode races) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(*kernel.function))) {
    const auto primitive = primitive_of(instruction);
    if (!primitive) continue;
    if (llvm::Value* lowered = lower(kernel, *primitive, llvm::cast<llvm::CallInst>(instruction), races)) {
      replace_and_erase(instruction, lowered);
    }
  }
}

}  // namespace kernscope::core::emulator
