// Unoptimised C++ keeps every object whose address is taken in memory: `this`, a lambda's captures, whatever
// is passed by reference. A pointer that passes through there loses its object, and each access through it
// needs a look-up. With all calls inlined, most such variables are accessed only at constant offsets, and can
// be scalars.
//
// LLVM's SROA would drop the faulty accesses, so a variable is split here only if it has none.

#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "emulator/checks/element_text.hpp"
#include "emulator/ir/liveness.hpp"
#include "emulator/ir/source_info.hpp"
#include "emulator/passes/passes.hpp"

namespace kernscope::emulator {
namespace {

using Instructions = llvm::SmallVector<const llvm::Instruction*>;

class Splitter {
 public:
  explicit Splitter(llvm::AllocaInst& variable)
      : variable_(variable),
        layout_(variable.getDataLayout()),
        size_(variable.getAllocationSize(layout_).value_or(llvm::TypeSize::getZero())) {}

  bool run() {
    if (!follow(variable_, 0) || pieces_.empty() || pieces_overlap() || may_dangle()) return false;
    for (const auto& [offset, piece] : pieces_) make_scalar(offset, piece);
    for (llvm::ICmpInst* test : null_tests_)
      replace_and_erase(
          *test, llvm::ConstantInt::getBool(test->getType(), test->getPredicate() == llvm::CmpInst::ICMP_NE));
    for (llvm::Instruction* step : steps_) step->eraseFromParent();
    variable_.eraseFromParent();
    return true;
  }

 private:
  struct Piece {
    llvm::Type* type = nullptr;
    llvm::SmallVector<llvm::Use*, 4> accesses;
  };

  bool add_access(llvm::Use& use, std::uint64_t offset) {
    auto* access = llvm::cast<llvm::Instruction>(use.getUser());
    llvm::Type* type = llvm::getLoadStoreType(access);
    Piece& piece = pieces_.try_emplace(offset, Piece{type}).first->second;
    piece.accesses.push_back(&use);
    const bool is_address = llvm::isa<llvm::LoadInst>(access) || use.getOperandNo() == 1;
    return is_address && piece.type == type && !access->isAtomic() && !access->isVolatile() &&
           offset < size_ && layout_.getTypeStoreSize(type) <= size_ - offset &&
           llvm::isAligned(llvm::getLoadStoreAlignment(access), offset);
  }

  /// How far the user moves the address; nothing if it does anything else.
  [[nodiscard]] std::optional<std::uint64_t> step_of(const llvm::Use& use) const {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    const auto primitive = primitive_of(*user);
    if (primitive == Primitive::Address) {
      const bool allows_private =
          (constant_operand(llvm::cast<llvm::CallInst>(*user), 1) & space_bit(Space::Private)) != 0;
      return allows_private ? std::optional(0) : std::nullopt;
    }
    if (llvm::isa<llvm::PtrToIntInst, llvm::LifetimeIntrinsic>(user) || primitive == Primitive::InScope ||
        primitive == Primitive::Read)
      return 0;
    if (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
      llvm::APInt offset(64, 0);
      return element->accumulateConstantOffset(layout_, offset) ? std::optional(offset.getZExtValue())
                                                                : std::nullopt;
    }
    const auto* constant = user->getOpcode() == llvm::Instruction::Add
                               ? llvm::dyn_cast<llvm::ConstantInt>(user->getOperand(1))
                               : nullptr;
    return constant != nullptr ? std::optional(constant->getZExtValue()) : std::nullopt;
  }

  /// Returns whether the address serves only for accesses at constant offsets.
  bool follow(llvm::Value& address, std::uint64_t offset) {
    return llvm::all_of(address.uses(), [&](llvm::Use& use) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(user)) return add_access(use, offset);
      if (auto* test = llvm::dyn_cast<llvm::ICmpInst>(user)) {
        null_tests_.push_back(test);
        return test->isEquality() && test->getOperand(1) == llvm::Constant::getNullValue(address.getType());
      }
      const auto step = step_of(use);
      if (!step || !follow(*user, offset + *step)) return false;
      steps_.push_back(user);
      return true;
    });
  }

  [[nodiscard]] bool pieces_overlap() const {
    std::uint64_t end = 0;
    return llvm::any_of(pieces_, [&](const auto& entry) {
      return entry.first < std::exchange(end, entry.first + layout_.getTypeStoreSize(entry.second.type));
    });
  }

  static bool is_birth(const llvm::Instruction* step) {
    const auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(step);
    return marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
  }

  [[nodiscard]] bool may_dangle() const {
    Instructions uses;
    for (const auto& [offset, piece] : pieces_) {
      for (const llvm::Use* access : piece.accesses)
        uses.push_back(llvm::cast<llvm::Instruction>(access->getUser()));
    }
    Instructions starts;
    Instructions ends;
    for (const llvm::Instruction* step : steps_) {
      if (llvm::isa<llvm::LifetimeIntrinsic>(step)) (is_birth(step) ? starts : ends).push_back(step);
      if (primitive_of(*step) == Primitive::InScope)
        (constant_operand(llvm::cast<llvm::CallInst>(*step), 1) != 0 ? starts : ends).push_back(step);
    }
    return may_outlive(uses, starts, ends);
  }

  void make_scalar(std::uint64_t offset, const Piece& piece) {
    llvm::AllocaInst* scalar = Builder(&variable_).CreateAlloca(piece.type);
    Declaration declaration = declaration_of(variable_);
    const std::uint64_t size = layout_.getTypeStoreSize(piece.type);
    if (size != size_)
      declaration = {.name = element_text(declaration, static_cast<std::int64_t>(offset), size),
                     .where = declaration.where,
                     .is_scalar = true};
    set_declaration(*scalar, declaration);
    for (llvm::Use* access : piece.accesses) access->set(scalar);
    for (llvm::Instruction* birth : llvm::make_filter_range(steps_, is_birth))
      Builder(birth).CreateLifetimeStart(scalar);
  }

  llvm::AllocaInst& variable_;
  const llvm::DataLayout& layout_;
  std::uint64_t size_;
  std::map<std::uint64_t, Piece> pieces_;  ///< By offset.
  llvm::SmallVector<llvm::ICmpInst*> null_tests_;
  llvm::SmallVector<llvm::Instruction*> steps_;  ///< Each comes after its users.
};

}  // namespace

bool split_variable(llvm::AllocaInst& variable) { return Splitter(variable).run(); }

}  // namespace kernscope::emulator
