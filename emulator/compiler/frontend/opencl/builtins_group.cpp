// What a group or a sub-group does together: barriers, asynchronous copies, reductions and scans.
// runtime/sync/group_collectives.hpp lists the operands of each GroupOp.

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emulator/abi/suspension.hpp"
#include "emulator/compiler/frontend/opencl/builtins.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

llvm::Value* widen(Builder& builder, llvm::Value* value) {
  if (value->getType()->isPointerTy()) return value;
  llvm::Type* bits = builder.getIntNTy(value->getType()->getScalarSizeInBits());
  return builder.CreateZExt(builder.CreateBitCast(value, bits), builder.getInt64Ty());
}

llvm::Value* warp_op(BuiltinCall& builtin, GroupOp collective, llvm::ArrayRef<llvm::Value*> values) {
  Builder& builder = builtin.builder;
  llvm::SmallVector<llvm::Value*> operands{operand(builder, collective)};
  for (llvm::Value* value : values) operands.push_back(widen(builder, value));
  llvm::CallInst* call = call_primitive(builder, Primitive::GroupOp, operands, builder.getInt64Ty());
  if (builtin.name.base.starts_with("sub_group_")) mark_for_sub_group(*call);
  return call;
}

llvm::Value* narrow_result(BuiltinCall& builtin, llvm::Value* wide) {
  llvm::Type* type = builtin.call.getType();
  Builder& builder = builtin.builder;
  return builder.CreateBitCast(builder.CreateTrunc(wide, builder.getIntNTy(type->getScalarSizeInBits())),
                               type);
}

llvm::Value* lower_copy(BuiltinCall& builtin) {
  Builder& builder = builtin.builder;
  const ElementType type = builtin.first_type();
  llvm::Value* one = builder.getInt64(1);
  // The stride applies to the global side.
  llvm::Value* stride = builtin.size() == 5 ? builtin[3] : one;
  const bool gathers = builtin[0]->getType()->getPointerAddressSpace() == kLocalAddressSpace;
  llvm::Value* event =
      warp_op(builtin, GroupOp::Copy,
              {builtin[0], builtin[1], builtin[2], gathers ? one : stride, gathers ? stride : one,
               builder.getInt64(type.size()), builtin[builtin.size() - 1],
               builder.getInt64(type.width * size_of(type.scalar))});
  return builder.CreateIntToPtr(event, builtin.call.getType());
}

llvm::Value* lower_wait(BuiltinCall& builtin) {
  Builder& builder = builtin.builder;
  llvm::Value* any = builder.CreateICmpSGT(builtin[0], builder.getInt32(0));
  llvm::Instruction* guarded = llvm::SplitBlockAndInsertIfThen(any, builtin.call.getIterator(), false);
  const auto [body, index] = llvm::SplitBlockAndInsertSimpleForLoop(builtin[0], guarded->getIterator());
  builder.SetInsertPoint(body);
  builder.SetCurrentDebugLocation(builtin.call.getDebugLoc());
  llvm::Value* slot = builder.CreateGEP(builder.getPtrTy(), builtin[1], index);
  return warp_op(builtin, GroupOp::Wait, {builder.CreateLoad(builder.getPtrTy(), slot)});
}

llvm::Value* combine(BuiltinCall& builtin, GroupOp collective, llvm::Value* value, Combiner combiner) {
  Builder& builder = builtin.builder;
  return narrow_result(
      builtin, warp_op(builtin, collective,
                       {value, operand(builder, builtin.first_type().scalar), operand(builder, combiner)}));
}

llvm::Value* lower_group_function(BuiltinCall& builtin, llvm::StringRef name) {
  Builder& builder = builtin.builder;
  if (name == "all" || name == "any") {
    llvm::Value* truth = builder.CreateZExt(builder.CreateIsNotNull(builtin[0]), builder.getInt32Ty());
    return combine(builtin, GroupOp::Reduce, truth, name == "all" ? Combiner::Min : Combiner::Max);
  }
  if (name == "broadcast") {
    llvm::SmallVector<llvm::Value*> operands(builtin.call.args());
    operands.resize(4, builder.getInt64(0));
    return narrow_result(builtin, warp_op(builtin, GroupOp::Broadcast, operands));
  }
  const auto [form, operation] = name.rsplit('_');
  Combiner combiner = Combiner::Add;
  if (operation == "min") combiner = Combiner::Min;
  if (operation == "max") combiner = Combiner::Max;
  if (combiner == Combiner::Add && operation != "add") return nullptr;
  if (form == "reduce") return combine(builtin, GroupOp::Reduce, builtin[0], combiner);
  if (form == "scan_inclusive") return combine(builtin, GroupOp::InclusiveScan, builtin[0], combiner);
  if (form == "scan_exclusive") return combine(builtin, GroupOp::ExclusiveScan, builtin[0], combiner);
  return nullptr;
}

llvm::Value* lower_sub_group_barrier(BuiltinCall& builtin) {
  Builder& builder = builtin.builder;
  llvm::CallInst* call = call_primitive(
      builder, Primitive::WarpOp,
      {operand(builder, WarpOp::Sync), builder.getInt32(0), builder.getInt32(kWholeWarp), builtin[0]},
      llvm::ArrayType::get(builder.getInt32Ty(), 0));
  mark_for_sub_group(*call);
  // With a wider scope, each work-item also releases and acquires for the whole sub-group.
  if (builtin.size() == 2 && builtin[1] != operand(builder, Scope::SubGroup))
    call_primitive(builder, Primitive::Fence,
                   {builtin[0], operand(builder, Order::AcquireRelease), builtin[1]});
  return call;
}

}  // namespace

llvm::Value* lower_group_builtin(BuiltinCall& builtin) {
  llvm::StringRef name = builtin.name.base;
  if (name == "barrier" || name == "work_group_barrier") {
    llvm::Value* scope = builtin.size() == 2 ? builtin[1] : operand(builtin.builder, Scope::Group);
    return call_primitive(builtin.builder, Primitive::Barrier, {builtin[0], scope});
  }
  if (name == "async_work_group_copy" || name == "async_work_group_strided_copy") return lower_copy(builtin);
  if (name == "wait_group_events") return lower_wait(builtin);
  if (name == "sub_group_barrier") return lower_sub_group_barrier(builtin);
  if (!name.consume_front("work_group_") && !name.consume_front("sub_group_")) return nullptr;
  return lower_group_function(builtin, name);
}

}  // namespace kernscope::core::emulator::opencl
