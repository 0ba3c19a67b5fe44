#include "emulator/compiler/simd/analysis.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator::simd {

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
  for (const auto [parameter, uniformity] : llvm::zip(function.args(), premises_.parameters))
    uniformities_[&parameter] = uniformity;
  // Uniformities start hopeful and only ever get worse.
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockTree::Node& node : tree_.nodes()) changed |= visit(*node.block);
  }
}

bool Analysis::visit(const llvm::BasicBlock& block) {
  bool changed = false;
  for (const llvm::Instruction& instruction : block) {
    const Uniformity old = uniformity_of(&instruction);
    if (instruction.getType()->isVoidTy() || !old.has_stride()) continue;
    const Uniformity uniformity = either(old, find_uniformity(instruction));
    uniformities_[&instruction] = uniformity;
    changed |= uniformity != old;
  }
  const llvm::Instruction* branch = block.getTerminator();
  if (branch->getNumSuccessors() < 2 || is_uniform(branch->getOperand(0)) ||
      !divergent_.insert(&block).second)
    return changed;
  tree_.diverge_at(block);
  return true;
}

Uniformity Analysis::uniformity_of(const llvm::Value* value) const {
  if (const auto found = uniformities_.find(value); found != uniformities_.end()) return found->second;
  return llvm::isa<llvm::Instruction>(value) ? Uniformity{} : kUniform;
}

bool Analysis::has_uniform_inputs(const llvm::Instruction& instruction) const {
  return llvm::all_of(inputs_of(instruction), [&](const llvm::Value* input) { return is_uniform(input); });
}

Uniformity Analysis::with_known_bits(const llvm::Value* value) const {
  Uniformity uniformity = uniformity_of(value);
  if (uniformity.is_uniform() && value->getType()->isIntegerTy())
    uniformity.zero_bits = llvm::computeKnownBits(value, layout_).countMinTrailingZeros();
  return uniformity;
}

Derivation Analysis::derivation_of(const llvm::Instruction& operation) const {
  llvm::SmallVector<Uniformity, 3> operands;
  for (const llvm::Value* input : inputs_of(operation)) {
    if (!uniformity_of(input).has_stride()) return {};
    operands.push_back(with_known_bits(input));
  }
  return derive(operation, operands, premises_.width);
}

Uniformity Analysis::uniformity_of_mark(const llvm::CallInst& call) const {
  if (mark_of(call) == Mark::Lane) return {Uniformity::Kind::Certain, 1, 32};
  if (mark_of(call) == Mark::Shuffle && !is_uniform(call.getArgOperand(1))) return kVarying;
  if (mark_of(call) != Mark::Strided || is_uniform(call.getArgOperand(0))) return kUniform;
  return {constant_operand(call, 2) != 0 ? Uniformity::Kind::Certain : Uniformity::Kind::Likely,
          static_cast<std::int64_t>(constant_operand(call, 1))};
}

Uniformity Analysis::find_uniformity(const llvm::Instruction& instruction) const {
  if (llvm::isa<llvm::PHINode>(instruction)) {
    if (tree_.node_of(instruction.getParent()).is_join) return kVarying;
    Uniformity merged;
    for (const llvm::Value* incoming : instruction.operand_values())
      merged = either(merged, uniformity_of(incoming));
    return merged;
  }
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    if (is_shared(*variable)) return kUniform;
    return {Uniformity::Kind::Certain, static_cast<std::int64_t>(bytes_for_each_lane(*variable))};
  }
  if (mark_of(instruction)) return uniformity_of_mark(llvm::cast<llvm::CallInst>(instruction));
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    const bool is_steady = premises_.in_lockstep || load->hasMetadata(llvm::LLVMContext::MD_invariant_load);
    return is_steady && has_uniform_inputs(*load) ? kUniform : kVarying;
  }
  if (instruction.mayReadOrWriteMemory()) return kVarying;
  return has_uniform_inputs(instruction) ? kUniform : derivation_of(instruction).uniformity;
}

bool has_stride_asked_for(const llvm::CallInst& question, const Analysis& analysis) {
  for (unsigned pair = 0; pair < question.arg_size(); pair += 2) {
    const Uniformity uniformity = analysis.uniformity_of(question.getArgOperand(pair));
    if (!uniformity.has_stride() || !std::cmp_equal(uniformity.stride, constant_operand(question, pair + 1)))
      return false;
  }
  return true;
}

}  // namespace kernscope::core::emulator::simd
