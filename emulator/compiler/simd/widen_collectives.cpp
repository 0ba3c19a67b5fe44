// The marks that exchange values between lanes. All lanes are active at them.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "emulator/abi/warp_ops.hpp"
#include "emulator/compiler/simd/marks.hpp"
#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

/// LLVM has no portable permutation by a variable. One instruction takes from a register of `part` lanes, and
/// the higher bits of each source choose among the registers.
llvm::Value* permute(Widening& widening, llvm::Value* values, llvm::Value* sources, unsigned part) {
  Builder& builder = widening.builder;
  const llvm::Intrinsic::ID id =
      part == 16 ? llvm::Intrinsic::x86_avx512_permvar_si_512 : llvm::Intrinsic::x86_avx2_permd;
  const auto part_of = [&](llvm::Value* vector, unsigned start) {
    return builder.CreateShuffleVector(vector, llvm::createSequentialMask(start, part, 0));
  };
  llvm::SmallVector<llvm::Value*> results;
  for (unsigned first = 0; first < widening.width; first += part) {
    llvm::Value* own = part_of(sources, first);
    llvm::SmallVector<llvm::Value*> choices;
    for (unsigned from = 0; from < widening.width; from += part)
      choices.push_back(builder.CreateIntrinsic(id, {part_of(values, from), own}));
    for (unsigned bit = part; choices.size() > 1; bit *= 2) {
      llvm::Value* is_high = builder.CreateIsNotNull(builder.CreateAnd(own, bit));
      for (std::size_t pair = 0; pair < choices.size() / 2; ++pair)
        choices[pair] = builder.CreateSelect(is_high, choices[2 * pair + 1], choices[2 * pair]);
      choices.truncate(choices.size() / 2);
    }
    results.push_back(choices.front());
  }
  return llvm::concatenateVectors(builder, results);
}

llvm::Value* reduce(Builder& builder, llvm::Value* values, Reduction reduction) {
  switch (reduction) {
    case Reduction::Add: return builder.CreateAddReduce(values);
    case Reduction::SignedMin: return builder.CreateIntMinReduce(values, true);
    case Reduction::SignedMax: return builder.CreateIntMaxReduce(values, true);
    case Reduction::UnsignedMin: return builder.CreateIntMinReduce(values, false);
    case Reduction::UnsignedMax: return builder.CreateIntMaxReduce(values, false);
    case Reduction::And: return builder.CreateAndReduce(values);
    case Reduction::Or: return builder.CreateOrReduce(values);
    default: return builder.CreateXorReduce(values);
  }
}

}  // namespace

Wide widen_collective(Widening& widening, const llvm::CallInst& mark) {
  Builder& builder = widening.builder;
  llvm::Value* values = widening.vector(mark.getArgOperand(0));
  if (mark_of(mark) == Mark::WholeWarp)
    return {builder.CreateIsNull(
        builder.CreateNot(builder.CreateAnd(mask_from(builder, values), widening.mask)))};
  if (mark_of(mark) == Mark::Ballot) return {mask_from(builder, values)};
  if (mark_of(mark) == Mark::Reduce) return {reduce(builder, values, enum_operand<Reduction>(mark, 1))};
  llvm::Value* source = mark.getArgOperand(1);
  if (widening.analysis.is_uniform(&mark))
    return {builder.CreateExtractElement(values, widening.first(source))};
  return {.leaves = {permute(widening, values, widening.vector(source), constant_operand(mark, 2))}};
}

}  // namespace kernscope::core::emulator::simd
