#include "emulator/compiler/passes/common/formulas.hpp"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/IR/Instructions.h>

#include <bit>

#include "emulator/abi/group_state.hpp"

namespace kernscope::core::emulator {
namespace {

/// A few milliseconds. What is not proved by then is checked as it runs.
constexpr std::uint64_t kMostProofSteps = 1 << 20;
constexpr std::uint64_t kFurthestByte = 1 << 18;

/// Nothing where LLVM's result would be poison, or for an operation that addresses have no use for.
std::optional<llvm::APInt> fold(const Formula& operation, llvm::ArrayRef<llvm::APInt> operands) {
  using Opcode = llvm::Instruction;
  const unsigned width = operation.bits;
  const auto opcode = static_cast<unsigned>(operation.number);
  const llvm::APInt& a = operands.front();
  const llvm::APInt& b = operands.back();
  if ((Opcode::isShift(opcode) && b.uge(width)) || (Opcode::isIntDivRem(opcode) && !b.isStrictlyPositive()))
    return std::nullopt;
  switch (opcode) {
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
          1,
          llvm::ICmpInst::compare(a, b, static_cast<llvm::CmpInst::Predicate>(operation.predicate)) ? 1 : 0);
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

bool Prover::afford(std::uint64_t steps) { return (spent_ += steps) <= kMostProofSteps; }

template <class Function>
Prover::Values Prover::tabulate(const Function& of_item) {
  if (!afford(items_)) return {};
  Values values(items_);
  for (std::uint32_t item = 0; item < items_; ++item) {
    const std::optional<std::uint64_t> value = of_item(item);
    if (!value) return {};
    values[item] = *value;
  }
  return values;
}

Prover::Values Prover::evaluate(const Formula& formula, const std::vector<Formula>& formulas) {
  switch (formula.kind) {
    case Formula::Kind::Constant: return tabulate([&](std::uint32_t) { return formula.number; });
    case Formula::Kind::Item: return tabulate([](std::uint32_t item) { return item; });
    case Formula::Kind::Id:
      return tabulate([&](std::uint32_t item) { return unflatten(item, size_)[formula.number]; });
    case Formula::Kind::Size: return tabulate([&](std::uint32_t) { return size_[formula.number]; });
    case Formula::Kind::Guard:
      return tabulate([&, &before = tables_[formula.operands[0]],
                       &condition = tables_[formula.operands[1]]](std::uint32_t item) {
        return condition.empty() || condition[item] == formula.number ? before[item] : 0;
      });
    case Formula::Kind::Operation: break;
  }
  llvm::SmallVector<llvm::APInt, 3> operands;
  for (const std::uint32_t operand : formula.operands) {
    if (tables_[operand].empty()) return {};
    operands.emplace_back(formulas[operand].bits, 0);
  }
  return tabulate([&](std::uint32_t item) {
    for (const auto [value, operand] : llvm::zip(operands, formula.operands)) value = tables_[operand][item];
    const std::optional<llvm::APInt> result = fold(formula, operands);
    return result ? std::optional(result->getZExtValue()) : std::nullopt;
  });
}

const Prover::Values& Prover::values_of(std::uint32_t index, const std::vector<Formula>& formulas) {
  while (tables_.size() <= index) tables_.push_back(evaluate(formulas[tables_.size()], formulas));
  return tables_[index];
}

bool Prover::proves(const Claim& claim, const std::vector<Formula>& formulas) {
  // Alignment is not taken on trust, since a misaligned access is carried out.
  std::uint64_t edges = kObjectAlignment;
  const auto for_each_span = [&](const auto& visit) {
    return llvm::all_of(claim.footprints, [&](const Footprint& access) {
      const Values& offsets = values_of(access.offset, formulas);
      const Values& is_active = values_of(access.is_active, formulas);
      return !offsets.empty() && access.size <= kFurthestByte && afford(items_) &&
             llvm::all_of(llvm::seq(items_), [&](std::uint32_t item) {
               return is_active[item] == 0 || visit(access, item, offsets[item]);
             });
    });
  };
  std::uint64_t end = 0;
  std::uint64_t bytes = 0;
  const bool are_known = for_each_span([&](const Footprint& access, std::uint32_t, std::uint64_t at) {
    edges |= at | access.size;
    end = std::max(end, at + access.size);
    bytes += access.size;
    return at < kFurthestByte;
  });
  const int shift = std::countr_zero(edges);
  if (!are_known || !afford((end + bytes) >> shift)) return false;
  std::vector<Holder> holders(end >> shift);
  return for_each_span([&](const Footprint& access, std::uint32_t item, std::uint64_t at) {
    return llvm::all_of(llvm::MutableArrayRef(holders).slice(at >> shift, access.size >> shift),
                        [&](Holder& holder) { return holder.add(item / claim.team, access.writes); });
  });
}

}  // namespace kernscope::core::emulator
