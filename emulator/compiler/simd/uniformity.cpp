#include "emulator/compiler/simd/uniformity.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bit>

namespace kernscope::core::emulator::simd {
namespace {

using Kind = Uniformity::Kind;

/// A stride is guessed to survive a boundary only if no more than one vector in this many meets one.
constexpr std::uint64_t kRarely = 4;
constexpr std::int64_t kLargestStride = 1 << 24;

class Deriver {
 public:
  Deriver(const llvm::Instruction& operation, llvm::ArrayRef<Uniformity> operands, unsigned width)
      : operation_(operation), operands_(operands), width_(width) {
    for (const Uniformity& operand : operands) kind_ = std::max(kind_, operand.kind);
  }

  [[nodiscard]] Derivation run() const {
    if (kind_ == Kind::Varying) return {};
    if (llvm::isa<llvm::SelectInst>(operation_)) return choice();
    if (llvm::all_of(operands_, [](const Uniformity& operand) { return operand.stride == 0; }))
      return linear(0, 0);
    if (const Derivation sum = arithmetic(); sum.rule != Rule::None) return sum;
    const bool is_symmetric = llvm::isa<llvm::ICmpInst, llvm::MinMaxIntrinsic>(operation_);
    const unsigned stepping = is_symmetric && operands_[0].stride == 0 ? 1 : 0;
    if (operands_[stepping].stride <= 0 || (operands_.size() > 1 && operands_[1 - stepping].stride != 0))
      return {};
    Derivation result = monotone(operands_[stepping]);
    result.operand = stepping;
    return result;
  }

 private:
  [[nodiscard]] unsigned bits() const {
    return operation_.getType()->isPointerTy() ? 64 : operation_.getType()->getIntegerBitWidth();
  }

  [[nodiscard]] std::optional<std::uint64_t> constant() const {
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(operation_.getOperand(1));
    return number != nullptr ? number->getValue().tryZExtValue() : std::nullopt;
  }

  [[nodiscard]] Derivation linear(std::uint64_t stride, unsigned zero_bits) const {
    const std::int64_t wrapped = llvm::SignExtend64(stride, bits());
    if (wrapped > kLargestStride || wrapped < -kLargestStride) return {};
    return {{kind_, wrapped, kind_ == Kind::Certain ? std::min(zero_bits, bits()) : 0}, Rule::Linear};
  }

  static Derivation likely(std::int64_t stride, Rule rule = Rule::Monotone) {
    return {{Kind::Likely, stride}, rule};
  }

  [[nodiscard]] Derivation choice() const {
    if (operands_[0].stride != 0) return {};
    if (operands_[1].stride == operands_[2].stride)
      return linear(operands_[1].stride, std::min(operands_[1].zero_bits, operands_[2].zero_bits));
    const unsigned stepping = operands_[1].stride != 0 ? 1 : 2;
    if (operands_[3 - stepping].stride != 0) return {};
    return {{Kind::Likely, operands_[stepping].stride}, Rule::Choice, stepping};
  }

  [[nodiscard]] Derivation address() const {
    std::uint64_t stride = operands_[0].stride;
    auto step = llvm::gep_type_begin(operation_);
    for (const Uniformity& index : operands_.drop_front()) {
      if (index.stride != 0 && !step.getOperand()->getType()->isIntegerTy(64)) return {};
      if (index.stride != 0)
        stride += index.stride * step.getSequentialElementStride(operation_.getDataLayout());
      ++step;
    }
    return linear(stride, 0);
  }

  [[nodiscard]] Derivation arithmetic() const {
    const Uniformity& a = operands_.front();
    const Uniformity& b = operands_.back();
    const auto stride = static_cast<std::uint64_t>(a.stride);
    const auto sum = [&](std::int64_t other) {
      return linear(stride + other, std::min(a.zero_bits, b.zero_bits));
    };
    switch (operation_.getOpcode()) {
      case llvm::Instruction::Add: return sum(b.stride);
      case llvm::Instruction::Sub: return sum(-b.stride);
      case llvm::Instruction::Or:
        return llvm::cast<llvm::PossiblyDisjointInst>(operation_).isDisjoint() ? sum(b.stride) : Derivation{};
      case llvm::Instruction::Mul:
        if (const auto factor = constant()) return linear(stride * *factor, a.zero_bits + b.zero_bits);
        return {};
      case llvm::Instruction::Shl:
        if (const auto count = constant(); count && *count < bits())
          return linear(stride << *count, a.zero_bits + *count);
        return {};
      case llvm::Instruction::GetElementPtr: return address();
      case llvm::Instruction::IntToPtr:
        return operation_.getOperand(0)->getType()->isIntegerTy(64) ? linear(stride, 0) : Derivation{};
      case llvm::Instruction::PtrToInt:
      case llvm::Instruction::AddrSpaceCast:
      case llvm::Instruction::Freeze:
      case llvm::Instruction::Trunc: return linear(stride, a.zero_bits);
      default: return {};
    }
  }

  /// The operand's lanes differ only below this bit.
  [[nodiscard]] bool stays_below(const Uniformity& operand, unsigned bit) const {
    return kind_ == Kind::Certain && std::cmp_less_equal(std::bit_width(span(operand) - operand.stride),
                                                         std::min(bit, operand.zero_bits));
  }
  [[nodiscard]] std::uint64_t span(const Uniformity& operand) const { return operand.stride * width_; }
  [[nodiscard]] bool seldom_crosses(const Uniformity& operand, unsigned bit) const {
    return bit >= 63 || kRarely * span(operand) <= std::uint64_t{1} << bit;
  }
  static bool is_multiple(const Uniformity& operand, unsigned bit) {
    return std::cmp_greater_equal(std::countr_zero(static_cast<std::uint64_t>(operand.stride)), bit);
  }

  /// Keeps bits `low` to `high` of the operand, and moves them down by `shift`.
  [[nodiscard]] Derivation field(const Uniformity& operand, unsigned low, unsigned high,
                                 unsigned shift) const {
    if (is_multiple(operand, high) || stays_below(operand, low)) return linear(0, 0);
    if (!is_multiple(operand, low)) return seldom_crosses(operand, low) ? likely(0) : Derivation{};
    if (stays_below(operand, high))
      return linear(operand.stride >> shift, std::max(operand.zero_bits, shift) - shift);
    return seldom_crosses(operand, high) ? likely(operand.stride >> shift) : Derivation{};
  }

  [[nodiscard]] Derivation monotone(const Uniformity& operand) const {
    if (llvm::isa<llvm::MinMaxIntrinsic>(operation_)) return likely(operand.stride);
    if (!operation_.getOperand(0)->getType()->isIntegerTy()) return {};
    const unsigned source_bits = operation_.getOperand(0)->getType()->getIntegerBitWidth();
    if (!seldom_crosses(operand, source_bits - 1)) return {};
    if (const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&operation_))
      return likely(0, comparison->isEquality() ? Rule::Equality : Rule::Monotone);
    if (llvm::isa<llvm::SExtInst, llvm::ZExtInst>(operation_)) return field(operand, 0, source_bits - 1, 0);
    if (!operation_.isBinaryOp()) return {};
    const std::optional<std::uint64_t> number = constant();
    if (operation_.isIntDivRem()) {
      const bool divides =
          llvm::is_contained({llvm::Instruction::UDiv, llvm::Instruction::SDiv}, operation_.getOpcode());
      if (number && *number < kRarely * span(operand)) return {};
      return likely(divides ? 0 : operand.stride);
    }
    if (!number) return {};
    if (llvm::isa<llvm::LShrOperator, llvm::AShrOperator>(operation_) && *number < source_bits)
      return field(operand, *number, source_bits, *number);
    if (operation_.getOpcode() != llvm::Instruction::And || !llvm::isShiftedMask_64(*number)) return {};
    return field(operand, std::countr_zero(*number), std::bit_width(*number), 0);
  }

  const llvm::Instruction& operation_;
  llvm::ArrayRef<Uniformity> operands_;
  unsigned width_;
  Kind kind_ = Kind::Certain;
};

bool is_index_type(const llvm::Type* type) {
  return type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

}  // namespace

Uniformity either(const Uniformity& a, const Uniformity& b) {
  if (a.kind == Kind::Unseen || b.kind == Kind::Unseen) return a.kind == Kind::Unseen ? b : a;
  if (!a.has_stride() || !b.has_stride() || a.stride != b.stride) return kVarying;
  return {std::max(a.kind, b.kind), a.stride, std::min(a.zero_bits, b.zero_bits)};
}

Derivation derive(const llvm::Instruction& operation, llvm::ArrayRef<Uniformity> operands, unsigned width) {
  const bool is_plain =
      llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst, llvm::SelectInst,
                llvm::GetElementPtrInst, llvm::FreezeInst, llvm::MinMaxIntrinsic>(operation);
  const bool is_on_indices = is_index_type(operation.getType()) &&
                             llvm::all_of(operation.operand_values(), [](const llvm::Value* value) {
                               return is_index_type(value->getType());
                             });
  return is_plain && is_on_indices ? Deriver(operation, operands, width).run() : Derivation{};
}

}  // namespace kernscope::core::emulator::simd
