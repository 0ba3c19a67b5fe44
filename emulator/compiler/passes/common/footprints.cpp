#include "emulator/compiler/passes/common/footprints.hpp"

#include <llvm/IR/Instructions.h>

#include <bit>

namespace kernscope::core::emulator {
namespace {

/// A few milliseconds. What is not proved by then is checked as it runs.
constexpr std::uint64_t kMostProofSteps = 1 << 20;
constexpr unsigned kDeepestExpression = 48;
constexpr std::uint64_t kFurthestByte = 1 << 18;

/// Nothing where LLVM's result would be poison, or for an operation that addresses have no use for.
std::optional<llvm::APInt> fold(const llvm::Instruction& operation, llvm::ArrayRef<llvm::APInt> operands) {
  using Opcode = llvm::Instruction;
  const unsigned width = operation.getType()->getIntegerBitWidth();
  const llvm::APInt& a = operands.front();
  const llvm::APInt& b = operands.back();
  if ((operation.isShift() && b.uge(width)) || (operation.isIntDivRem() && !b.isStrictlyPositive()))
    return std::nullopt;
  switch (operation.getOpcode()) {
    case Opcode::Add: return a + b;
    case Opcode::Sub: return a - b;
    case Opcode::Mul: return a * b;
    case Opcode::UDiv: return a.udiv(b);
    case Opcode::SDiv: return a.sdiv(b);
    case Opcode::URem: return a.urem(b);
    case Opcode::SRem: return a.srem(b);
    case Opcode::Shl: return a.shl(b);
    case Opcode::LShr: return a.lshr(b);
    case Opcode::AShr: return a.ashr(b);
    case Opcode::And: return a & b;
    case Opcode::Or: return a | b;
    case Opcode::Xor: return a ^ b;
    case Opcode::SExt: return a.sext(width);
    case Opcode::ZExt:
    case Opcode::Trunc: return a.zextOrTrunc(width);
    case Opcode::Select: return a.isOne() ? operands[1] : b;
    case Opcode::ICmp:
      return llvm::APInt(
          1, llvm::ICmpInst::compare(a, b, llvm::cast<llvm::ICmpInst>(operation).getPredicate()) ? 1 : 0);
    default: return std::nullopt;
  }
}

/// Who has touched a granule.
class Holder {
 public:
  /// Returns false once it is both written and shared.
  bool add(std::uint32_t team, bool writes) {
    is_shared_ |= team_.value_or(team) != team;
    is_written_ |= writes;
    team_ = team;
    return !is_shared_ || !is_written_;
  }

 private:
  std::optional<std::uint32_t> team_;
  bool is_shared_ = false;
  bool is_written_ = false;
};

}  // namespace

template <class Function>
const Footprints::Values* Footprints::tabulate(const Function& of_item) {
  Values values(items_);
  for (std::uint32_t item = 0; item < items_; ++item) {
    const std::optional<std::uint64_t> value = of_item(item);
    if (!value) return nullptr;
    values[item] = *value;
  }
  return &tables_.emplace_back(std::move(values));
}

Footprints::Footprints(const Kernel& kernel)
    : items_(volume(kernel.specialisation.local_size)), dominators_(*kernel.function) {
  known_[kernel.item()] = tabulate([](std::uint32_t item) { return item; });
  known_[&kernel.function->getEntryBlock()] = tabulate([](std::uint32_t) { return 1; });
  for (unsigned axis = 0; axis < 3; ++axis) {
    known_[kernel.local_id(axis)] =
        tabulate([&](std::uint32_t item) { return unflatten(item, kernel.specialisation.local_size)[axis]; });
  }
}

bool Footprints::afford(std::uint64_t steps) { return (spent_ += steps) <= kMostProofSteps; }

const Footprints::Values* Footprints::values_of(const llvm::Value* value, unsigned depth) {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  if (!value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() > 64) return nullptr;
  const Values* values = nullptr;
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
      constant != nullptr && afford(items_)) {
    values = tabulate([&](std::uint32_t) { return constant->getZExtValue(); });
  } else if (llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst, llvm::SelectInst>(value) &&
             depth < kDeepestExpression) {
    values = evaluate(llvm::cast<llvm::Instruction>(*value), depth);
  }
  return known_[value] = values;
}

const Footprints::Values* Footprints::evaluate(const llvm::Instruction& instruction, unsigned depth) {
  llvm::SmallVector<const Values*, 3> inputs;
  llvm::SmallVector<llvm::APInt, 3> operands;
  for (const llvm::Value* operand : instruction.operand_values()) {
    if (inputs.emplace_back(values_of(operand, depth + 1)) == nullptr) return nullptr;
    operands.emplace_back(operand->getType()->getIntegerBitWidth(), 0);
  }
  if (!afford(items_)) return nullptr;
  return tabulate([&](std::uint32_t item) {
    for (const auto [operand, input] : llvm::zip(operands, inputs)) operand = (*input)[item];
    const std::optional<llvm::APInt> result = fold(instruction, operands);
    return result ? std::optional(result->getZExtValue()) : std::nullopt;
  });
}

const Footprints::Values* Footprints::narrow(const Values* before, const llvm::BasicBlock& block) {
  const llvm::BasicBlock* from = block.getSinglePredecessor();
  const auto* branch = from != nullptr ? llvm::dyn_cast<llvm::BranchInst>(from->getTerminator()) : nullptr;
  if (branch == nullptr || !branch->isConditional() || is_check(*branch)) return before;
  const Values* condition = values_of(branch->getCondition());
  if (condition == nullptr || !afford(items_)) return before;
  const std::uint64_t wanted = branch->getSuccessor(0) == &block ? 1 : 0;
  return tabulate([&](std::uint32_t item) { return (*condition)[item] == wanted ? (*before)[item] : 0; });
}

const Footprints::Values& Footprints::reaching(const llvm::BasicBlock* block) {
  llvm::SmallVector<const llvm::BasicBlock*> chain;
  for (; !known_.contains(block); block = dominators_.getNode(block)->getIDom()->getBlock())
    chain.push_back(block);
  const Values* items = known_[block];
  for (const llvm::BasicBlock* next : llvm::reverse(chain)) {
    items = narrow(items, *next);
    known_[next] = items;
  }
  return *items;
}

bool Footprints::are_apart(llvm::ArrayRef<const Access*> accesses, std::uint32_t team) {
  // Alignment is not taken on trust, since a misaligned access is carried out.
  std::uint64_t edges = kObjectAlignment;
  const auto for_each_span = [&](const auto& visit) {
    return llvm::all_of(accesses, [&](const Access* access) {
      const auto* size = llvm::dyn_cast<llvm::ConstantInt>(access->size);
      const Values* offsets = size != nullptr ? values_of(access->target.offset) : nullptr;
      if (offsets == nullptr || size->getValue().ugt(kFurthestByte) || !afford(items_)) return false;
      const Values& is_active = reaching(access->instruction->getParent());
      return llvm::all_of(llvm::seq(items_), [&](std::uint32_t item) {
        return is_active[item] == 0 || visit(*access, item, (*offsets)[item], size->getZExtValue());
      });
    });
  };
  std::uint64_t end = 0;
  std::uint64_t bytes = 0;
  const bool are_known =
      for_each_span([&](const Access&, std::uint32_t, std::uint64_t at, std::uint64_t size) {
        edges |= at | size;
        end = std::max(end, at + size);
        bytes += size;
        return at < kFurthestByte;
      });
  const int shift = std::countr_zero(edges);
  if (!are_known || !afford((end + bytes) >> shift)) return false;
  std::vector<Holder> holders(end >> shift);
  return for_each_span([&](const Access& access, std::uint32_t item, std::uint64_t at, std::uint64_t size) {
    return llvm::all_of(llvm::MutableArrayRef(holders).slice(at >> shift, size >> shift),
                        [&](Holder& holder) { return holder.add(item / team, writes(access.kind)); });
  });
}

}  // namespace kernscope::core::emulator
