// Most kernels give each element of an output to one work-item. Where the index is the global id, that is
// plain from the code, and the buffer needs no race check. Elsewhere it is enough to watch each work-item's
// first access to an element.

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/passes/checks/checks.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr unsigned kMostSteps = 24;
constexpr std::size_t kMostCompared = 16;

/// An offset modulo 2^32, as a sum of multiples of other values. Wider arithmetic, extensions and truncations
/// all keep that, whatever overflows.
struct Sum {
  std::map<const llvm::Value*, std::uint32_t> terms;
  std::uint32_t constant = 0;

  void add(const Sum& other, std::uint32_t factor) {
    for (const auto& [value, times] : other.terms) {
      terms[value] += factor * times;
      if (terms[value] == 0) terms.erase(value);
    }
    constant += factor * other.constant;
  }
};

bool has_low_word(const llvm::Value* value) {
  return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() >= 32;
}

class Sharing {
 public:
  explicit Sharing(Kernel& kernel)
      : kernel_(kernel),
        dominators_(*kernel.function),
        group_(kernel.state(offsetof(GroupState, group_id), kernel.setup().getInt64Ty())),
        width_(kernel.local_size(0)) {}

  /// Whether the offsets are all `step * global id + same`, with room for each access within a step.
  bool are_apart(llvm::ArrayRef<Access*> accesses) {
    const Sum& first = sum_of(accesses.front()->target.offset);
    std::int64_t start = INT64_MAX;
    std::int64_t end = INT64_MIN;
    for (const Access* access : accesses) {
      const Sum& offset = sum_of(access->target.offset);
      const auto* size = llvm::dyn_cast<llvm::ConstantInt>(access->size);
      // The read-only cache misses even a work-item's own writes.
      if (offset.terms != first.terms || size == nullptr || size->getZExtValue() > INT32_MAX ||
          access->traits.is_cached)
        return false;
      const std::int64_t at = static_cast<std::int32_t>(offset.constant - first.constant);
      start = std::min(start, at);
      end = std::max(end, at + size->getSExtValue());
    }
    auto terms = first.terms;
    const auto take = [&](const llvm::Value* value) {
      return terms.contains(value) ? terms.extract(value).mapped() : 0;
    };
    const std::uint32_t step = take(kernel_.local_id(0));
    const std::uint32_t for_groups = take(group_);
    const std::uint32_t for_rows = take(group_start());
    const std::int64_t distance = std::abs(std::int64_t{static_cast<std::int32_t>(step)});
    if (end - start > distance || distance == 0 || distance * kMostFlatItems > std::uint64_t{1} << 32 ||
        !llvm::all_of(terms, [&](const auto& term) { return is_launchs_own(term.first, kMostSteps / 4); }))
      return false;
    if (for_rows != 0) return for_rows == step && for_groups == 0;
    // As in `blockIdx.x * 256 + threadIdx.x`.
    const std::int64_t width =
        std::int64_t{static_cast<std::int32_t>(for_groups)} / static_cast<std::int32_t>(step);
    return width > 0 && for_groups == step * static_cast<std::uint32_t>(width) &&
           kernel_.size.ask(SizeTest::WidthIs, width);
  }

  void find_repeats(llvm::ArrayRef<Access*> accesses) {
    llvm::SmallVector<const Access*> firsts;
    for (Access* access : accesses) {
      access->repeats =
          llvm::any_of(llvm::ArrayRef(firsts).take_back(kMostCompared), [&](const Access* first) {
            return first->size == access->size && first->target.descriptor == access->target.descriptor &&
                   dominators_.dominates(first->instruction, access->instruction) &&
                   are_equal(first->target.offset, access->target.offset, kMostSteps / 2);
          });
      // What is refused, or is only partly touched, stands for nothing else.
      if (!access->repeats && !access->target.reach.in_member && components_of(*access->instruction) == 0)
        firsts.push_back(access);
    }
  }

 private:
  /// Stands, among a sum's terms, for the group's id times its width.
  [[nodiscard]] const llvm::Value* group_start() const { return kernel_.function; }

  /// Nothing unless one factor is a constant, or a multiple of the width that meets only the group's id.
  [[nodiscard]] std::optional<Sum> product(const Sum& a, const Sum& b) const {
    Sum result;
    result.add(b, a.constant);
    if (a.terms.empty()) return result;
    if (a.terms.size() != 1 || !a.terms.contains(width_) || b.terms.size() != 1 || !b.terms.contains(group_))
      return std::nullopt;
    result.add({{{group_start(), b.terms.at(group_)}, {width_, b.constant}}}, a.terms.at(width_));
    return result;
  }

  static const llvm::Value* as_read(const llvm::Value* value) {
    return primitive_of(*value) == Primitive::Read ? llvm::cast<llvm::User>(value)->getOperand(0) : value;
  }

  static bool are_equal(const llvm::Value* a, const llvm::Value* b, unsigned steps) {
    const auto* first = llvm::dyn_cast<llvm::Instruction>(as_read(a));
    const auto* second = llvm::dyn_cast<llvm::Instruction>(as_read(b));
    if (as_read(a) == as_read(b)) return true;
    return steps != 0 && llvm::isa_and_nonnull<llvm::BinaryOperator, llvm::CastInst>(first) &&
           second != nullptr && first->isSameOperationAs(second) &&
           llvm::all_of(llvm::zip(first->operand_values(), second->operand_values()), [&](const auto& pair) {
             return are_equal(std::get<0>(pair), std::get<1>(pair), steps - 1);
           });
  }

  /// Whether it is the same in all work-items of a flat launch.
  [[nodiscard]] bool is_launchs_own(const llvm::Value* value, unsigned steps) const {
    if (llvm::isa<llvm::BinaryOperator, llvm::CastInst>(value)) {
      return steps != 0 &&
             llvm::all_of(llvm::cast<llvm::User>(value)->operand_values(), [&](const llvm::Value* part) {
               return llvm::isa<llvm::ConstantInt>(part) || is_launchs_own(part, steps - 1);
             });
    }
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
    return load != nullptr && load != group_ && load->getParent()->isEntryBlock() &&
           load->hasMetadata(llvm::LLVMContext::MD_invariant_load);
  }

  std::optional<Sum> expand(const llvm::Instruction& step, unsigned steps) {
    const auto part = [&](unsigned index) -> const Sum& { return sum_of(step.getOperand(index), steps - 1); };
    const auto combined = [](Sum sum, const Sum& other, std::uint32_t factor) {
      sum.add(other, factor);
      return sum;
    };
    if (as_read(&step) != &step) return part(0);
    if (step.getNumOperands() == 0 || !has_low_word(step.getOperand(0))) return std::nullopt;
    if (llvm::isa<llvm::SExtInst, llvm::ZExtInst, llvm::TruncInst>(step)) return part(0);
    switch (step.getOpcode()) {
      case llvm::Instruction::Add: return combined(part(0), part(1), 1);
      case llvm::Instruction::Sub: return combined(part(0), part(1), -1U);
      case llvm::Instruction::Mul:
        if (std::optional<Sum> sum = product(part(0), part(1))) return sum;
        return product(part(1), part(0));
      case llvm::Instruction::Shl: {
        const auto* count = llvm::dyn_cast<llvm::ConstantInt>(step.getOperand(1));
        if (count == nullptr || count->uge(32)) return std::nullopt;
        return combined({}, part(0), 1U << count->getZExtValue());
      }
      default: return std::nullopt;
    }
  }

  const Sum& sum_of(const llvm::Value* value, unsigned steps = kMostSteps) {
    if (const auto known = sums_.find(value); known != sums_.end()) return known->second;
    std::optional<Sum> sum;
    if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(value))
      sum = {.constant = static_cast<std::uint32_t>(number->getValue().zextOrTrunc(32).getZExtValue())};
    if (const auto* step = llvm::dyn_cast<llvm::Instruction>(value); step != nullptr && steps != 0)
      sum = expand(*step, steps);
    return sums_[value] = sum.value_or(Sum{{{value, 1}}});
  }

  Kernel& kernel_;
  llvm::DominatorTree dominators_;
  const llvm::Value* group_;
  const llvm::Value* width_;
  std::map<const llvm::Value*, Sum> sums_;
};

}  // namespace

std::set<std::size_t> find_sharing(Kernel& kernel, std::vector<Access>& accesses) {
  std::map<std::size_t, llvm::SmallVector<Access*>> by_memory;
  for (Access& access : accesses) {
    for (const std::uint32_t object : access.target.reach.objects) {
      if (const auto memory = alias_class_of(kernel, kernel.tables.objects[object]))
        by_memory[*memory].push_back(&access);
    }
  }
  Sharing sharing(kernel);
  std::set<std::size_t> unshared;
  for (const auto& [memory, own] : by_memory) {
    if (llvm::none_of(own, [](const Access* access) { return writes(access->kind); })) continue;
    sharing.find_repeats(own);
    if (kernel.specialisation.is_flat && sharing.are_apart(own)) unshared.insert(memory);
  }
  return unshared;
}

}  // namespace kernscope::core::emulator
