#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/simd/marks.hpp"
#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

llvm::Instruction* copy_for_first_lane(Widening& widening, const llvm::Instruction& instruction) {
  return widening.copy(instruction, [&](llvm::Value* input) { return widening.first(input); });
}

Wide widen_saved_value(Widening& widening, const llvm::CallInst& mark) {
  Builder& builder = widening.builder;
  const Uniformity uniformity = widening.analysis.uniformity_of(&mark);
  llvm::Value* saved = mark.getArgOperand(0);
  llvm::Value* first = widening.in_lane(saved, builder.getInt64(0));
  if (uniformity.kind == Uniformity::Kind::Certain) return {first};
  llvm::Value* found = widening.vector(saved);
  llvm::Value* expected =
      widening.step_from(first, steps(builder.getInt64Ty(), widening.width, uniformity.stride));
  return {first, widening.all_of(builder.CreateICmpEQ(found, expected)), {found}};
}

llvm::Value* all_strides_hold(Widening& widening, const llvm::CallInst& question) {
  llvm::Value* all = widening.builder.getInt1(has_stride_asked_for(question, widening.analysis));
  for (unsigned pair = 0; pair < question.arg_size(); pair += 2)
    all = widening.builder.CreateAnd(all, widening.holds(question.getArgOperand(pair)));
  return all;
}

llvm::Value* widen_butterfly(Widening& widening, const llvm::CallInst& mark) {
  Builder& builder = widening.builder;
  const auto stride = static_cast<std::int64_t>(constant_operand(mark, 1));
  llvm::Value* each = builder.CreateXor(widening.vector(mark.getArgOperand(0)),
                                        steps(mark.getType(), widening.width, stride));
  llvm::Value* first = builder.CreateExtractElement(each, builder.getInt64(0));
  llvm::Value* alike =
      mask_from(builder, builder.CreateICmpEQ(each, builder.CreateVectorSplat(widening.width, first)));
  llvm::Value* others = builder.CreateNot(builder.CreateAnd(alike, widening.mask));
  return builder.CreateSelect(builder.CreateIsNull(others), first, builder.getInt64(UINT64_MAX));
}

Wide widen_mark(Widening& widening, Mark mark, const llvm::CallInst& call) {
  Builder& builder = widening.builder;
  switch (mark) {
    case Mark::Lane: return {builder.getInt32(0)};
    case Mark::ActiveLanes: return {builder.CreateZExt(widening.mask, call.getType())};
    case Mark::LaneCount:
      return {builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop,
                                           builder.CreateZExt(widening.mask, call.getType()))};
    case Mark::FirstLane: return {widening.in_lane(call.getArgOperand(0), builder.getInt64(0))};
    case Mark::Strided: return widen_saved_value(widening, call);
    case Mark::EveryLane: return {widening.all_of(widening.vector(call.getArgOperand(0)))};
    case Mark::HasStride: return {all_strides_hold(widening, call)};
    case Mark::Butterfly: return {widen_butterfly(widening, call)};
    case Mark::AllLanes:
      return {widen_all_lanes(widening, call.getArgOperand(0), true, widening.tested_by[&call])};
    default: return widen_collective(widening, call);
  }
}

llvm::Value* widen_variable(Widening& widening, const llvm::AllocaInst& variable) {
  const std::uint64_t size = bytes_for_each_lane(variable) * (is_shared(variable) ? 1 : widening.width);
  llvm::AllocaInst* made = widening.new_variable(llvm::ArrayType::get(widening.builder.getInt8Ty(), size));
  made->setAlignment(variable.getAlign());
  return widening.builder.CreateAddrSpaceCast(made, variable.getType());
}

/// Lanes that stand for a row of work-items can often share one division, which has no vector instruction.
Leaves widen_division(Widening& widening, const llvm::Instruction& division, const Wide& stride) {
  const auto from_stride = [&] {
    return Leaves{widening.step_from(stride.first, steps(widening.builder.getInt64Ty(), widening.width,
                                                         widening.analysis.uniformity_of(&division).stride))};
  };
  return branch_on(widening.builder, stride.holds, from_stride,
                   [&] { return widen_operation(widening, division); });
}

Wide widen_value(Widening& widening, llvm::Instruction& instruction) {
  const Analysis& analysis = widening.analysis;
  const Uniformity uniformity = analysis.uniformity_of(&instruction);
  if (const auto mark = mark_of(instruction))
    return widen_mark(widening, *mark, llvm::cast<llvm::CallInst>(instruction));
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
    return {widen_variable(widening, *variable)};
  if (uniformity.is_uniform() && analysis.has_uniform_inputs(instruction))
    return {copy_for_first_lane(widening, instruction)};
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction))
    return {.leaves = widen_access(widening, instruction)};
  if (instruction.getType()->isVoidTy() || !uniformity.has_stride())
    return {.leaves = widen_operation(widening, instruction)};
  Wide wide = widen_stride(widening, instruction);
  if (uniformity.kind == Uniformity::Kind::Certain) return wide;
  wide.leaves = instruction.isIntDivRem() && !llvm::isa<llvm::Constant>(instruction.getOperand(1))
                    ? widen_division(widening, instruction, wide)
                    : widen_operation(widening, instruction);
  return wide;
}

}  // namespace

void widen_instruction(Widening& widening, llvm::Instruction& instruction) {
  const Analysis& analysis = widening.analysis;
  if (llvm::isa<llvm::AssumeInst>(instruction)) {
    if (analysis.has_uniform_inputs(instruction)) copy_for_first_lane(widening, instruction);
  } else if (is_joint(instruction)) {
    // Without strides, the HasStride that must guard each varying input is false.
    if (llvm::all_of(inputs_of(instruction),
                     [&](const llvm::Value* input) { return analysis.uniformity_of(input).has_stride(); }))
      copy_for_first_lane(widening, instruction);
  } else if (llvm::isa<llvm::FenceInst>(instruction)) {
    copy_for_first_lane(widening, instruction);
  } else {
    widening.define(instruction, widen_value(widening, instruction));
  }
}

}  // namespace kernscope::core::emulator::simd
