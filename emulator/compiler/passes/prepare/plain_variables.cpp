#include "emulator/compiler/passes/prepare/plain_variables.hpp"

#include <llvm/IR/InstIterator.h>

#include "emulator/compiler/ir/liveness.hpp"
#include "emulator/compiler/ir/primitives.hpp"

namespace kernscope::core::emulator {
namespace {

using Visit = PlainVariables::Visit;

/// Being alive is like one more field, which the start of a life writes and each access reads.
constexpr FieldSet kAlive = FieldSet{1} << kMostFields;

bool is_address_step(const llvm::User& user) {
  const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&user);
  return step != nullptr ? step->hasAllConstantIndices() : llvm::isa<llvm::AddrSpaceCastInst>(user);
}

/// 0 unless it is a plain copy or a clearing, of a known length.
std::uint64_t plain_length(const llvm::MemIntrinsic& block) {
  const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&block);
  const auto length = block.getLengthInBytes();
  const bool is_plain =
      !block.isVolatile() && (fill == nullptr || fill->getValue() == Builder(block.getContext()).getInt8(0));
  return length && is_plain ? length->getZExtValue() : 0;
}

bool holds(const PlainVariables::Place& place, std::uint64_t size, llvm::Align alignment) {
  return place.variable != nullptr && place.offset <= place.variable->size &&
         size <= place.variable->size - place.offset && llvm::isAligned(alignment, place.offset);
}

using VisitsByBlock = llvm::SmallDenseMap<const llvm::BasicBlock*, Visit, 8>;

/// Follows each need for some fields back to the blocks that give it. `by_block` has the needs met so far.
bool gets_what_it_needs(llvm::ArrayRef<Visit> visits, FieldSet fields, const BlockRanks& ranks,
                        VisitsByBlock& by_block) {
  llvm::SmallVector<Visit> open;
  int first_giver = INT_MAX;
  for (const Visit& visit : visits) {
    if ((visit.gives & fields) != 0) first_giver = std::min(first_giver, ranks.lookup(visit.block));
    Visit& known = by_block[visit.block];
    open.push_back({visit.block, visit.needs & fields & ~known.needs});
    known = {visit.block, known.needs | (visit.needs & fields), visit.gives, visit.forgets};
  }
  while (!open.empty()) {
    const Visit later = open.pop_back_val();
    if (later.needs == 0) continue;
    if (later.block->isEntryBlock() || ranks.lookup(later.block) < first_giver) return false;
    for (const llvm::BasicBlock* block : llvm::predecessors(later.block)) {
      Visit& earlier = by_block[block];
      const FieldSet lacking = later.needs & ~earlier.gives;
      if (lacking != 0 && earlier.forgets) return false;
      open.push_back({block, lacking & ~earlier.needs});
      earlier.needs |= lacking;
    }
  }
  return true;
}

/// The registers of a long function all live as long as it does, so they share the work.
class Lives {
 public:
  bool cover(llvm::ArrayRef<Visit> visits, const BlockRanks& ranks) {
    Markers markers;
    for (const Visit& visit : visits) {
      if (visit.forgets) markers.emplace_back(visit.block, visit.gives & kAlive);
    }
    if (gets_what_it_needs(visits, kAlive, ranks, known_[markers])) return true;
    known_.erase(markers);
    return false;
  }

 private:
  using Markers = llvm::SmallVector<std::pair<const llvm::BasicBlock*, FieldSet>, 2>;

  std::map<Markers, VisitsByBlock> known_;
};

}  // namespace

Fields PlainVariables::Place::fields(std::uint64_t size) const {
  const auto is_edge = [&](std::uint64_t at) {
    return at == variable->size ||
           llvm::any_of(variable->fields, [&](const Field& field) { return field.offset == at; });
  };
  Fields part;
  if (!is_edge(offset) || !is_edge(offset + size)) return part;
  for (const Field& field : variable->fields) {
    if (field.offset - offset < size) part.push_back({field.offset - offset, field.type});
  }
  return part;
}

PlainVariables::PlainVariables(llvm::Function& function, FieldTable& fields) : fields_(fields) {
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable == nullptr || variable->isArrayAllocation()) continue;
    const llvm::ArrayRef<Field> own = fields.with_padding(variable->getAllocatedType());
    all[variable] = {.fields = own,
                     .size = function.getDataLayout().getTypeAllocSize(variable->getAllocatedType()),
                     .is_plain = !own.empty(),
                     .has_lives = llvm::any_of(variable->users(), llvm::IsaPred<llvm::LifetimeIntrinsic>)};
  }
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (is_address_step(instruction)) continue;
    for (const llvm::Use& use : instruction.operands()) {
      if (const Place place = place_of(use); place.is_plain()) place.variable->is_plain = allows(use, place);
    }
  }
  const BlockRanks ranks = rank_blocks(function);
  Lives lives;
  for (Variable& variable : llvm::make_second_range(all)) {
    if (variable.is_plain &&
        llvm::any_of(variable.visits, [](const Visit& visit) { return visit.needs != 0; })) {
      VisitsByBlock own;
      variable.is_plain = gets_what_it_needs(variable.visits, ~kAlive, ranks, own) &&
                          (!variable.has_lives || lives.cover(variable.visits, ranks));
    }
  }
}

PlainVariables::Place PlainVariables::place_of(llvm::Value* address) {
  if (!address->getType()->isPointerTy()) return {};
  llvm::APInt offset(64, 0);
  for (auto* step = llvm::dyn_cast<llvm::Instruction>(address); step != nullptr && is_address_step(*step);
       step = llvm::dyn_cast<llvm::Instruction>(address)) {
    if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(step))
      element->accumulateConstantOffset(step->getDataLayout(), offset);
    address = step->getOperand(0);
  }
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(address);
  auto* const found = variable != nullptr ? all.find(variable) : all.end();
  return {found != all.end() ? &found->second : nullptr, offset.getZExtValue()};
}

bool PlainVariables::allows(const llvm::Use& use, const Place& place) {
  const auto& user = llvm::cast<llvm::Instruction>(*use.getUser());
  auto& visits = place.variable->visits;
  if (visits.empty() || visits.back().block != user.getParent()) visits.push_back({user.getParent()});
  Visit& visit = visits.back();
  if (const auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(&user)) {
    visit.gives = marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start ? kAlive : 0;
    visit.forgets = true;
    return true;
  }
  const FieldSet touched = fields_touched(use, place);
  const bool reads =
      llvm::isa<llvm::LoadInst>(user) || (llvm::isa<llvm::MemTransferInst>(user) && use.getOperandNo() == 1);
  if (!reads) visit.gives |= touched;
  const FieldSet lacking = (touched | (place.variable->has_lives ? kAlive : 0)) & ~visit.gives;
  visit.needs |= lacking;
  return touched != 0 && (lacking == 0 || !visit.forgets);
}

/// None if the use could have a fault, or is no access to whole fields.
FieldSet PlainVariables::fields_touched(const llvm::Use& use, const Place& place) {
  auto& user = llvm::cast<llvm::Instruction>(*use.getUser());
  const llvm::ArrayRef<Field> own = place.variable->fields;
  if (llvm::isa<llvm::LoadInst>(user) || (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1)) {
    const bool is_plain = !user.isVolatile() && !user.isAtomic() && components_of(user) == 0 &&
                          holds(place, 0, llvm::getLoadStoreAlignment(&user));
    return is_plain ? find_fields(own, fields_.of(llvm::getLoadStoreType(&user)), place.offset) : 0;
  }
  const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&user);
  const std::uint64_t size = block != nullptr ? plain_length(*block) : 0;
  if (size == 0 || !holds(place, size, block->getParamAlign(use.getOperandNo()).valueOrOne())) return 0;
  const Fields part = place.fields(size);
  if (llvm::isa<llvm::MemTransferInst>(block)) {
    // Elsewhere a copy is checked as one access, and may carry never-written bytes where a store may not.
    const unsigned side = 1 - use.getOperandNo();
    const Place other = place_of(block->getArgOperand(side));
    if (!holds(other, size, block->getParamAlign(side).valueOrOne()) || other.variable == place.variable ||
        (other.is_plain() && find_fields(other.variable->fields, part, other.offset) == 0))
      return 0;
  }
  return find_fields(own, part, place.offset);
}

}  // namespace kernscope::core::emulator
