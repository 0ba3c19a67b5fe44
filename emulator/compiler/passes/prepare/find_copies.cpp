// PTX has no copy instruction: a struct with padding, or with members that nobody set, moves through
// registers like any other value. Such a store must not count as a use of never-written bits.
//
// A store can be a copy only if it puts whole bytes of a loaded or unset value in place. Then its company
// decides: a struct takes several stores, a vector store or a loop over bytes. A lone store is an assignment
// or the copy of one padded word, and only the bits that it meets when it runs tell those apart.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include <set>

#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

namespace match = llvm::PatternMatch;

/// A value, of which the lowest `bits` are stored.
struct Part {
  const llvm::Value* value;
  unsigned bits;
  bool is_packed = false;  ///< Other parts fill the bits that it leaves zero.

  auto operator<=>(const Part&) const = default;
};

using Parts = llvm::SmallVector<Part, 4>;

unsigned bits_of(const llvm::Value* value) { return value->getType()->getScalarSizeInBits(); }

/// An `or` that only puts two values side by side.
bool packs(const llvm::Instruction& instruction) {
  return instruction.getOpcode() == llvm::Instruction::Or &&
         llvm::haveNoCommonBitsSet(instruction.getOperand(0), instruction.getOperand(1),
                                   instruction.getDataLayout());
}

/// As when a member in the middle of a word is cleared. `x & 0xff` is arithmetic.
bool clears_whole_bytes(const llvm::APInt& mask) {
  for (unsigned bit = 0; bit + 8 <= mask.getBitWidth(); bit += 8) {
    if (mask.extractBitsAsZExtValue(8, bit) % 0xff != 0) return false;
  }
  return !mask.isMask();
}

/// For a shift or a mask. Shifts that bring zeros into the stored bits, as `2 * x` and `x >> 8` do, compute.
Parts parts_through_constant(const llvm::Instruction& operation, const Part& part) {
  const llvm::APInt* constant = nullptr;
  if (!match::match(operation.getOperand(1), match::m_APInt(constant))) return {};
  Part source{operation.getOperand(0), part.bits, part.is_packed};
  if (operation.getOpcode() == llvm::Instruction::And) {
    const bool keeps_all = constant->countr_one() >= part.bits;
    return part.is_packed || keeps_all || clears_whole_bytes(*constant) ? Parts{source} : Parts{};
  }
  const auto shift = static_cast<unsigned>(constant->getLimitedValue(bits_of(&operation)));
  if (operation.getOpcode() == llvm::Instruction::LShr) source.bits += shift;
  const bool takes_bytes_out =
      operation.getOpcode() == llvm::Instruction::LShr && source.bits <= bits_of(&operation);
  source.bits = std::min(source.bits, bits_of(&operation));
  return shift == 0 || (shift % 8 == 0 && (part.is_packed || takes_bytes_out)) ? Parts{source} : Parts{};
}

/// The values whose bits the instruction only moves or chooses among; none if it computes.
Parts parts_of(const Part& part) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(part.value);
  if (instruction == nullptr) return {};
  const auto operands = [&](unsigned first, unsigned end, bool is_packed) {
    Parts parts;
    for (unsigned i = first; i < end; ++i)
      parts.push_back({instruction->getOperand(i), part.bits, is_packed});
    return parts;
  };
  switch (instruction->getOpcode()) {
    case llvm::Instruction::PHI: return operands(0, instruction->getNumOperands(), part.is_packed);
    case llvm::Instruction::Select: return operands(1, 3, part.is_packed);
    case llvm::Instruction::Or: return operands(0, packs(*instruction) ? 2 : 0, true);
    case llvm::Instruction::InsertElement:
    case llvm::Instruction::InsertValue: return operands(0, 2, part.is_packed);
    case llvm::Instruction::And:
    case llvm::Instruction::Shl:
    case llvm::Instruction::LShr: return parts_through_constant(*instruction, part);
    case llvm::Instruction::ZExt:
      return operands(0, part.is_packed || part.bits <= bits_of(instruction->getOperand(0)) ? 1 : 0,
                      part.is_packed);
    case llvm::Instruction::BitCast:
    case llvm::Instruction::Trunc:
    case llvm::Instruction::ExtractElement:
    case llvm::Instruction::ExtractValue: return operands(0, 1, part.is_packed);
    default: return operands(0, primitive_of(*instruction) == Primitive::Read ? 1 : 0, part.is_packed);
  }
}

struct Sources {
  bool loaded = false;
  bool loaded_from_global = false;
  bool unset = false;
  bool computed = false;

  [[nodiscard]] bool are_moved() const { return (loaded && !computed) || unset; }
};

bool is_global(const llvm::Value* pointer) {
  return primitive_of(*pointer) == Primitive::Address &&
         (constant_operand(*llvm::cast<llvm::CallInst>(pointer), 1) & space_bit(Space::Global)) != 0;
}

Sources sources_of(const Part& stored) {
  constexpr std::size_t kMostVisited = 512;
  Sources sources;
  std::set<Part> seen{stored};
  for (Parts pending{stored}; !pending.empty() && seen.size() < kMostVisited;) {
    const Part part = pending.pop_back_val();
    const Parts parts = parts_of(part);
    llvm::copy_if(parts, std::back_inserter(pending),
                  [&](const Part& next) { return seen.insert(next).second; });
    if (!parts.empty() || llvm::isa<llvm::Constant>(part.value) ||
        primitive_of(*part.value) == Primitive::ReadHome)
      continue;
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(part.value)) {
      sources.loaded |= !load->hasMetadata(llvm::LLVMContext::MD_invariant_load);
      sources.loaded_from_global |= is_global(load->getPointerOperand());
    } else {
      (primitive_of(*part.value) == Primitive::Undefined ? sources.unset : sources.computed) = true;
    }
  }
  return sources;
}

/// One component or one packed part is enough: the others may be members that were computed.
bool moves_unchanged(const Part& part) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(part.value);
  if (instruction != nullptr && (llvm::isa<llvm::InsertElementInst>(instruction) || packs(*instruction)))
    return llvm::any_of(parts_of(part), moves_unchanged);
  return sources_of(part).are_moved();
}

/// What an address is a constant away from, and that constant.
std::pair<const llvm::Value*, std::int64_t> base_of(const llvm::Value* address) {
  for (std::int64_t offset = 0;;) {
    const auto primitive = primitive_of(*address);
    const llvm::APInt* step = nullptr;
    if (match::match(address, match::m_Add(match::m_Value(), match::m_APInt(step)))) {
      offset += step->getSExtValue();
    } else if (primitive != Primitive::Address && primitive != Primitive::Widen &&
               primitive != Primitive::Narrow && primitive != Primitive::Read &&
               !llvm::isa<llvm::CastInst>(address)) {
      return {address, offset};
    }
    address = llvm::cast<llvm::User>(address)->getOperand(0);
  }
}

/// Setting a bit-field stores the rest of its word as it was.
bool sets_some_bits(const llvm::StoreInst& store, const llvm::Value* value, unsigned depth = 0) {
  constexpr unsigned kMostSteps = 8;
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value))
    return base_of(load->getPointerOperand()) == base_of(store.getPointerOperand());
  const auto* step = llvm::dyn_cast<llvm::Instruction>(value);
  const bool keeps_bits =
      step != nullptr && (llvm::isa<llvm::CastInst>(step) || step->getOpcode() == llvm::Instruction::And ||
                          step->getOpcode() == llvm::Instruction::Or);
  return keeps_bits && depth < kMostSteps &&
         llvm::any_of(
             step->operand_values(),
             [&](const llvm::Value* operand) { return sets_some_bits(store, operand, depth + 1); });
}

bool is_never_set(const llvm::Value* value) {
  while (llvm::isa<llvm::CastInst>(value) || primitive_of(*value) == Primitive::Read)
    value = llvm::cast<llvm::User>(value)->getOperand(0);
  return primitive_of(*value) == Primitive::Undefined;
}

/// Unoptimised code copies some structs with a loop over bytes or words.
bool is_in_tight_loop(const llvm::BasicBlock* block) {
  // A predicated branch has a block of its own.
  return llvm::any_of(llvm::successors(block), [&](const llvm::BasicBlock* next) {
    return next == block || (next->size() == 1 && next->getSingleSuccessor() == block);
  });
}

class CopyFinder {
 public:
  explicit CopyFinder(const Kernel& kernel)
      : is_optimised_(kernel.program.provenance == Provenance::OptimisedPtx) {
    for (llvm::StoreInst* store : find_all<llvm::StoreInst>(*kernel.function)) {
      stores_.push_back(store);
      ++company_[company_of(*store)];
    }
  }

  void run() const {
    for (llvm::StoreInst* store : stores_) set_role(*store, settle(*store));
  }

 private:
  using Company = std::pair<const llvm::BasicBlock*, const void*>;

  /// The stores of one copy share their line, or once that is lost, their base address.
  [[nodiscard]] Company company_of(const llvm::StoreInst& store) const {
    if (is_optimised_) return {store.getParent(), base_of(store.getPointerOperand()).first};
    return {store.getParent(), store.getDebugLoc().get()};
  }

  [[nodiscard]] StoreRole settle(const llvm::StoreInst& store) const {
    const llvm::Value* value = store.getValueOperand();
    if (role_of(store) == StoreRole::Assignment) return StoreRole::Assignment;
    if (sets_some_bits(store, value)) return StoreRole::Copy;
    const Part stored{value, bits_of(value)};
    if (!moves_unchanged(stored)) return StoreRole::Assignment;
    if (role_of(store) == StoreRole::InToolkit || value->getType()->isVectorTy() ||
        is_in_tight_loop(store.getParent()))
      return StoreRole::Copy;
    if (is_optimised_) {
      // An optimiser deletes the store of a member that is never set.
      if (is_never_set(value)) return StoreRole::Assignment;
      // Libraries move whole buffers word by word, padding and all.
      if (sources_of(stored).loaded_from_global) return StoreRole::Copy;
    }
    return company_.lookup(company_of(store)) > 1 ? StoreRole::Copy : StoreRole::SmallCopy;
  }

  bool is_optimised_;
  llvm::SmallVector<llvm::StoreInst*> stores_;
  llvm::DenseMap<Company, unsigned> company_;
};

}  // namespace

void find_copies(Kernel& kernel) { CopyFinder(kernel).run(); }

}  // namespace kernscope::core::emulator
