#include "emulator/compiler/passes/common/footprints.hpp"

#include <llvm/IR/Instructions.h>

namespace kernscope::core::emulator {
namespace {

constexpr unsigned kDeepestExpression = 48;

}  // namespace

Footprints::Footprints(const Kernel& kernel) : kernel_(kernel), dominators_(*kernel.function) {
  blocks_[&kernel.function->getEntryBlock()] = kernel.size.add({.number = 1});
}

std::optional<Formula> Footprints::translate(const llvm::Value& value, unsigned depth) {
  if (!value.getType()->isIntegerTy() || value.getType()->getIntegerBitWidth() > 64) return std::nullopt;
  const unsigned bits = value.getType()->getIntegerBitWidth();
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(&value))
    return Formula{Formula::Kind::Constant, bits, constant->getZExtValue()};
  if (&value == kernel_.item()) return Formula{Formula::Kind::Item, bits};
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (&value == kernel_.local_id(axis)) return Formula{Formula::Kind::Id, bits, axis};
  }
  if (const auto axis = local_size_axis(value)) return Formula{Formula::Kind::Size, bits, *axis};
  if (!llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst, llvm::SelectInst>(value) ||
      depth == kDeepestExpression)
    return std::nullopt;
  const auto& operation = llvm::cast<llvm::Instruction>(value);
  Formula formula{Formula::Kind::Operation, bits, operation.getOpcode()};
  if (const auto* test = llvm::dyn_cast<llvm::ICmpInst>(&operation)) formula.predicate = test->getPredicate();
  for (const llvm::Value* operand : operation.operand_values()) {
    const std::optional<std::uint32_t> input = formula_of(operand, depth + 1);
    if (!input) return std::nullopt;
    formula.operands.push_back(*input);
  }
  return formula;
}

std::optional<std::uint32_t> Footprints::formula_of(const llvm::Value* value, unsigned depth) {
  if (const auto known = values_.find(value); known != values_.end()) return known->second;
  std::optional<Formula> formula = translate(*value, depth);
  return values_[value] = formula ? std::optional(kernel_.size.add(*std::move(formula))) : std::nullopt;
}

std::uint32_t Footprints::narrow(std::uint32_t before, const llvm::BasicBlock& block) {
  const llvm::BasicBlock* from = block.getSinglePredecessor();
  const auto* branch = from != nullptr ? llvm::dyn_cast<llvm::BranchInst>(from->getTerminator()) : nullptr;
  if (branch == nullptr || !branch->isConditional() || is_check(*branch)) return before;
  const std::optional<std::uint32_t> condition = formula_of(branch->getCondition());
  if (!condition) return before;
  return kernel_.size.add({.kind = Formula::Kind::Guard,
                           .number = branch->getSuccessor(0) == &block ? 1U : 0U,
                           .operands = {before, *condition}});
}

std::uint32_t Footprints::reaching(const llvm::BasicBlock* block) {
  llvm::SmallVector<const llvm::BasicBlock*> chain;
  for (; !blocks_.contains(block); block = dominators_.getNode(block)->getIDom()->getBlock())
    chain.push_back(block);
  std::uint32_t items = blocks_[block];
  for (const llvm::BasicBlock* next : llvm::reverse(chain)) blocks_[next] = items = narrow(items, *next);
  return items;
}

bool Footprints::are_apart(llvm::ArrayRef<const Access*> accesses, std::uint32_t team) {
  Claim claim{.team = team};
  for (const Access* access : accesses) {
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(access->size);
    const std::optional<std::uint32_t> offset =
        size != nullptr ? formula_of(access->target.offset) : std::nullopt;
    if (!offset) return false;
    claim.footprints.push_back(
        {*offset, reaching(access->instruction->getParent()), size->getZExtValue(), writes(access->kind)});
  }
  return kernel_.size.proves(std::move(claim));
}

}  // namespace kernscope::core::emulator
