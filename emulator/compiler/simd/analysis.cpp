#include "emulator/compiler/simd/analysis.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator::lanes {

llvm::iterator_range<const llvm::Use*> inputs_of(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr ? call->args() : instruction.operands();
}

std::uint64_t bytes_for_each_lane(const llvm::AllocaInst& variable) {
  const auto size = variable.getAllocationSize(variable.getDataLayout());
  return llvm::alignTo(std::max<std::uint64_t>(size ? size->getFixedValue() : 0, 1), variable.getAlign());
}

Analysis::Analysis(llvm::Function& function, Premises premises)
    : premises_(std::move(premises)), layout_(function.getDataLayout()), tree_(function) {
  for (const auto [parameter, spread] : llvm::zip(function.args(), premises_.parameters))
    spreads_[&parameter] = spread;
  // Spreads start hopeful and only ever get worse.
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockTree::Node& node : tree_.nodes()) changed |= visit(*node.block);
  }
}

bool Analysis::visit(const llvm::BasicBlock& block) {
  bool changed = false;
  for (const llvm::Instruction& instruction : block) {
    const Spread old = spread_of(&instruction);
    if (instruction.getType()->isVoidTy() || !old.has_stride()) continue;
    const Spread spread = either(old, find_spread(instruction));
    spreads_[&instruction] = spread;
    changed |= spread != old;
  }
  const llvm::Instruction* branch = block.getTerminator();
  if (branch->getNumSuccessors() < 2 || is_uniform(branch->getOperand(0)) ||
      !divergent_.insert(&block).second)
    return changed;
  tree_.diverge_at(block);
  return true;
}

Spread Analysis::spread_of(const llvm::Value* value) const {
  if (const auto found = spreads_.find(value); found != spreads_.end()) return found->second;
  return llvm::isa<llvm::Instruction>(value) ? Spread{} : kUniform;
}

bool Analysis::has_uniform_inputs(const llvm::Instruction& instruction) const {
  return llvm::all_of(inputs_of(instruction), [&](const llvm::Value* input) { return is_uniform(input); });
}

Spread Analysis::with_known_bits(const llvm::Value* value) const {
  Spread spread = spread_of(value);
  if (spread.is_uniform() && value->getType()->isIntegerTy())
    spread.zero_bits = llvm::computeKnownBits(value, layout_).countMinTrailingZeros();
  return spread;
}

Derivation Analysis::derivation_of(const llvm::Instruction& operation) const {
  llvm::SmallVector<Spread, 3> operands;
  for (const llvm::Value* input : inputs_of(operation)) {
    if (!spread_of(input).has_stride()) return {};
    operands.push_back(with_known_bits(input));
  }
  return derive(operation, operands, premises_.width);
}

Spread Analysis::spread_of_mark(const llvm::CallInst& call) const {
  if (mark_of(call) == Mark::Lane) return {Spread::Kind::Certain, 1, 32};
  if (mark_of(call) != Mark::Strided || is_uniform(call.getArgOperand(0))) return kUniform;
  return {constant_operand(call, 2) != 0 ? Spread::Kind::Certain : Spread::Kind::Likely,
          static_cast<std::int64_t>(constant_operand(call, 1))};
}

Spread Analysis::find_spread(const llvm::Instruction& instruction) const {
  if (llvm::isa<llvm::PHINode>(instruction)) {
    if (tree_.node_of(instruction.getParent()).is_join) return kVarying;
    Spread merged;
    for (const llvm::Value* incoming : instruction.operand_values())
      merged = either(merged, spread_of(incoming));
    return merged;
  }
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    if (is_shared(*variable)) return kUniform;
    return {Spread::Kind::Certain, static_cast<std::int64_t>(bytes_for_each_lane(*variable))};
  }
  if (mark_of(instruction)) return spread_of_mark(llvm::cast<llvm::CallInst>(instruction));
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    const bool is_steady = premises_.in_lockstep || load->hasMetadata(llvm::LLVMContext::MD_invariant_load);
    return is_steady && has_uniform_inputs(*load) ? kUniform : kVarying;
  }
  if (instruction.mayReadOrWriteMemory()) return kVarying;
  return has_uniform_inputs(instruction) ? kUniform : derivation_of(instruction).spread;
}

bool has_stride_asked_for(const llvm::CallInst& question, const Analysis& analysis) {
  for (unsigned pair = 0; pair < question.arg_size(); pair += 2) {
    const Spread spread = analysis.spread_of(question.getArgOperand(pair));
    if (!spread.has_stride() || !std::cmp_equal(spread.stride, constant_operand(question, pair + 1)))
      return false;
  }
  return true;
}

}  // namespace kernscope::core::emulator::lanes
