// Unoptimised C++ keeps every object whose address is taken in memory: `this`, a lambda's captures, whatever
// is passed by reference. A pointer that passes through there loses its object, and each access through it
// needs a look-up. With all calls inlined, most such variables are accessed only at constant offsets, and can
// be scalars.
//
// LLVM's SROA would drop the faulty accesses, so a variable is split here only if it has none.

#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "emulator/abi/element_text.hpp"
#include "emulator/compiler/ir/liveness.hpp"
#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kMaxPieceBytes = 8;

using Instructions = llvm::SmallVector<const llvm::Instruction*>;

class Splitter {
 public:
  explicit Splitter(llvm::AllocaInst& variable)
      : variable_(variable),
        layout_(variable.getDataLayout()),
        size_(variable.getAllocationSize(layout_).value_or(llvm::TypeSize::getZero())) {}

  bool run() {
    if (!follow(variable_, 0) || accesses_.empty() || may_dangle()) return false;
    const std::vector<Piece> pieces = find_pieces();
    if (llvm::any_of(pieces, [](const Piece& piece) { return piece.end - piece.start > kMaxPieceBytes; }))
      return false;
    if (!llvm::all_of(escapes_, [&](const llvm::Instruction* store) { return is_never_read(store, pieces); }))
      return false;
    for (llvm::Instruction* store : escapes_)
      store->setOperand(0, llvm::Constant::getNullValue(store->getOperand(0)->getType()));
    for (const Piece& piece : pieces) make_scalar(piece);
    for (llvm::ICmpInst* test : null_tests_)
      replace_and_erase(
          *test, llvm::ConstantInt::getBool(test->getType(), test->getPredicate() == llvm::CmpInst::ICMP_NE));
    for (llvm::Instruction* step : steps_) step->eraseFromParent();
    variable_.eraseFromParent();
    return true;
  }

 private:
  /// Accesses that overlap, directly or through others.
  struct Piece {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    llvm::SmallVector<std::pair<std::uint64_t, llvm::Instruction*>, 4> accesses;
  };

  [[nodiscard]] std::uint64_t size_of(const llvm::Instruction* access) const {
    return layout_.getTypeStoreSize(llvm::getLoadStoreType(access));
  }

  bool add_access(const llvm::Use& use, std::uint64_t offset) {
    auto* access = llvm::cast<llvm::Instruction>(use.getUser());
    if (llvm::isa<llvm::StoreInst>(access) && use.getOperandNo() == 0) {
      escapes_.push_back(access);
      return true;
    }
    accesses_.emplace(offset, access);
    return llvm::getLoadStoreType(access)->getScalarSizeInBits() >= 8 && !access->isAtomic() &&
           !access->isVolatile() && offset < size_ && size_of(access) <= size_ - offset &&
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

  [[nodiscard]] std::vector<Piece> find_pieces() const {
    std::vector<Piece> pieces;
    for (const auto& [offset, access] : accesses_) {
      if (pieces.empty() || offset >= pieces.back().end) pieces.push_back({offset});
      pieces.back().end = std::max(pieces.back().end, offset + size_of(access));
      pieces.back().accesses.emplace_back(offset, access);
    }
    return pieces;
  }

  /// The compiler keeps a temporary's address next to the temporary, where forward_addresses has left it
  /// unread.
  static bool is_never_read(const llvm::Instruction* store, const std::vector<Piece>& pieces) {
    return llvm::any_of(pieces, [&](const Piece& piece) {
      const auto accesses = llvm::make_second_range(piece.accesses);
      return llvm::is_contained(accesses, store) && llvm::none_of(accesses, llvm::IsaPred<llvm::LoadInst>);
    });
  }

  static bool is_birth(const llvm::Instruction* step) {
    const auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(step);
    return marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
  }

  [[nodiscard]] bool may_dangle() const {
    const Instructions uses(llvm::make_second_range(accesses_));
    Instructions starts;
    Instructions ends;
    for (const llvm::Instruction* step : steps_) {
      if (llvm::isa<llvm::LifetimeIntrinsic>(step)) (is_birth(step) ? starts : ends).push_back(step);
      if (primitive_of(*step) == Primitive::InScope)
        (constant_operand(llvm::cast<llvm::CallInst>(*step), 1) != 0 ? starts : ends).push_back(step);
    }
    return may_outlive(uses, starts, ends);
  }

  static void redirect(llvm::Instruction& access, llvm::AllocaInst& scalar, unsigned first_bit) {
    Builder builder(&access);
    llvm::Type* whole = scalar.getAllocatedType();
    llvm::Type* type = llvm::getLoadStoreType(&access);
    llvm::IntegerType* part = builder.getIntNTy(type->getPrimitiveSizeInBits());
    if (llvm::isa<llvm::LoadInst>(access)) {
      llvm::Value* value = builder.CreateLoad(whole, &scalar);
      if (first_bit != 0) value = builder.CreateLShr(value, first_bit);
      replace_and_erase(access, builder.CreateBitCast(builder.CreateTrunc(value, part), type));
      return;
    }
    llvm::Value* value = builder.CreateZExt(builder.CreateBitCast(access.getOperand(0), part), whole);
    if (part != whole) {
      const auto mask =
          llvm::APInt::getBitsSet(whole->getIntegerBitWidth(), first_bit, first_bit + part->getBitWidth());
      value = builder.CreateOr(builder.CreateShl(value, first_bit),
                               builder.CreateAnd(builder.CreateLoad(whole, &scalar), ~mask));
    }
    builder.CreateStore(value, &scalar);
    access.eraseFromParent();
  }

  void make_scalar(const Piece& piece) {
    const std::uint64_t size = piece.end - piece.start;
    Builder entry(&variable_);
    llvm::AllocaInst* scalar = entry.CreateAlloca(entry.getIntNTy(8 * size));
    Declaration declaration = declaration_of(variable_);
    if (size != size_)
      declaration = {.name = element_text(declaration, static_cast<std::int64_t>(piece.start), size),
                     .where = declaration.where,
                     .is_scalar = true};
    set_declaration(*scalar, declaration);
    for (const auto& [offset, access] : piece.accesses)
      redirect(*access, *scalar, 8 * (offset - piece.start));
    for (llvm::Instruction* birth : llvm::make_filter_range(steps_, is_birth))
      Builder(birth).CreateLifetimeStart(scalar);
  }

  llvm::AllocaInst& variable_;
  const llvm::DataLayout& layout_;
  std::uint64_t size_;
  std::multimap<std::uint64_t, llvm::Instruction*> accesses_;  ///< By offset.
  llvm::SmallVector<llvm::Instruction*> escapes_;              ///< Stores of its address.
  llvm::SmallVector<llvm::ICmpInst*> null_tests_;
  llvm::SmallVector<llvm::Instruction*> steps_;  ///< Each comes after its users.
};

}  // namespace

bool split_variable(llvm::AllocaInst& variable) { return Splitter(variable).run(); }

}  // namespace kernscope::core::emulator
