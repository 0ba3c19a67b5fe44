// Each inlined call brings variables for its parameters and its result, and a struct is copied from one to
// the next. They can be nine tenths of a kernel, which then outgrows the host's caches in every later pass.
// Most live within one block, where it is plain that no access to them has a fault and that each field is
// written before it is read. One sweep finds those, and a second hands each stored value to its readers.

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/ir/fields.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

struct Variable {
  llvm::ArrayRef<Field> fields;
  std::uint64_t size = 0;
  bool stays = false;
  bool is_alive = false;
  const llvm::BasicBlock* home = nullptr;
  FieldSet written = 0;
  llvm::SmallVector<llvm::Value*, 4> values;  ///< By field.
};

struct Place {
  Variable* variable = nullptr;
  std::uint64_t offset = 0;

  [[nodiscard]] bool goes() const { return variable != nullptr && !variable->stays; }
  [[nodiscard]] bool holds(std::uint64_t size, llvm::Align alignment) const {
    return variable != nullptr && offset <= variable->size && size <= variable->size - offset &&
           llvm::isAligned(alignment, offset);
  }
  [[nodiscard]] llvm::Value*& value(std::uint64_t within) const {
    const auto* field =
        llvm::find_if(variable->fields, [&](const Field& each) { return each.offset == offset + within; });
    return variable->values[field - variable->fields.begin()];
  }
};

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

class Forwarder {
 public:
  explicit Forwarder(llvm::Function& function) : function_(function), fields_(function.getDataLayout()) {
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
      auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (variable == nullptr || variable->isArrayAllocation()) continue;
      const llvm::ArrayRef<Field> fields = fields_.with_padding(variable->getAllocatedType());
      variables_[variable] = {
          .fields = fields,
          .size = function.getDataLayout().getTypeAllocSize(variable->getAllocatedType()),
          .stays = fields.empty(),
          .is_alive = llvm::none_of(variable->users(), llvm::IsaPred<llvm::LifetimeIntrinsic>),
          .values = llvm::SmallVector<llvm::Value*, 4>(fields.size())};
    }
  }

  /// Returns whether the address of another variable was kept in one that has gone.
  bool run() {
    for (llvm::Instruction& instruction : llvm::instructions(function_)) examine(instruction);
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function_)))
      forward(instruction);
    for (llvm::Instruction* wrapping : llvm::reverse(wrappings_)) {
      if (wrapping->use_empty()) wrapping->eraseFromParent();
    }
    for (auto& [address, variable] : variables_) {
      if (!variable.stays) erase_with_steps(*address);
    }
    return has_freed_address_;
  }

 private:
  Place place_of(llvm::Value* address) {
    if (!address->getType()->isPointerTy()) return {};
    llvm::APInt offset(64, 0);
    for (auto* step = llvm::dyn_cast<llvm::Instruction>(address); step != nullptr && is_address_step(*step);
         step = llvm::dyn_cast<llvm::Instruction>(address)) {
      if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(step))
        element->accumulateConstantOffset(function_.getDataLayout(), offset);
      address = step->getOperand(0);
    }
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(address);
    auto* const found = variable != nullptr ? variables_.find(variable) : variables_.end();
    return {found != variables_.end() ? &found->second : nullptr, offset.getZExtValue()};
  }

  void examine(llvm::Instruction& instruction) {
    if (is_address_step(instruction)) return;
    for (const llvm::Use& use : instruction.operands()) {
      const Place place = place_of(use);
      if (place.goes() && !allows(use, place)) place.variable->stays = true;
    }
  }

  bool allows(const llvm::Use& use, const Place& place) {
    auto& user = llvm::cast<llvm::Instruction>(*use.getUser());
    Variable& variable = *place.variable;
    if (const auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(&user)) {
      const bool starts = marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
      variable.is_alive = starts;
      variable.written = 0;
      if (!starts) return true;
    }
    if (variable.home == nullptr) variable.home = user.getParent();
    if (variable.home != user.getParent() || !variable.is_alive) return false;
    if (llvm::isa<llvm::LifetimeIntrinsic>(user)) return true;
    const FieldSet touched = fields_touched(use, place);
    const bool reads = llvm::isa<llvm::LoadInst>(user) ||
                       (llvm::isa<llvm::MemTransferInst>(user) && use.getOperandNo() == 1);
    if (!reads) variable.written |= touched;
    return touched != 0 && (touched & ~variable.written) == 0;
  }

  /// None if the use could have a fault, or is no access to whole fields.
  FieldSet fields_touched(const llvm::Use& use, const Place& place) {
    auto& user = llvm::cast<llvm::Instruction>(*use.getUser());
    const llvm::ArrayRef<Field> own = place.variable->fields;
    if (llvm::isa<llvm::LoadInst>(user) || (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1)) {
      const bool is_plain = !user.isVolatile() && !user.isAtomic() && components_of(user) == 0 &&
                            place.holds(0, llvm::getLoadStoreAlignment(&user));
      return is_plain ? find_fields(own, fields_.of(llvm::getLoadStoreType(&user)), place.offset) : 0;
    }
    const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&user);
    const std::uint64_t size = block != nullptr ? plain_length(*block) : 0;
    if (size == 0 || !place.holds(size, block->getParamAlign(use.getOperandNo()).valueOrOne())) return 0;
    const Fields part = fields_within(own, place.offset, size, place.variable->size);
    if (llvm::isa<llvm::MemTransferInst>(block)) {
      // Elsewhere a copy is checked as one access, and may carry never-written bytes where a store may not.
      const unsigned side = 1 - use.getOperandNo();
      const Place other = place_of(block->getArgOperand(side));
      if (!other.holds(size, block->getParamAlign(side).valueOrOne()) || other.variable == place.variable ||
          (other.goes() && find_fields(other.variable->fields, part, other.offset) == 0))
        return 0;
    }
    return find_fields(own, part, place.offset);
  }

  void forward(llvm::Instruction& instruction) {
    if (auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
      if (llvm::Value* part = llvm::FindInsertedValue(extract->getAggregateOperand(), extract->getIndices()))
        replace_and_erase(instruction, part);
    } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      forward_block(*block);
    } else if (llvm::isa<llvm::LifetimeIntrinsic>(instruction)) {
      if (place_of(instruction.getOperand(0)).goes()) instruction.eraseFromParent();
    } else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
      if (const Place place = place_of(llvm::getLoadStorePointerOperand(&instruction)); place.goes())
        forward_access(instruction, place);
    }
  }

  void forward_access(llvm::Instruction& access, const Place& place) {
    Builder builder(&access);
    llvm::Type* type = llvm::getLoadStoreType(&access);
    llvm::Value* whole =
        llvm::isa<llvm::StoreInst>(access) ? access.getOperand(0) : llvm::Constant::getNullValue(type);
    const auto note = [&](llvm::Value* value) {
      if (llvm::isa<llvm::Instruction>(value)) wrappings_.push_back(llvm::cast<llvm::Instruction>(value));
      return value;
    };
    for (const Field& field : fields_.of(type)) {
      llvm::Value*& value = place.value(field.offset);
      if (llvm::isa<llvm::LoadInst>(access)) {
        whole = field.path.empty() ? value : note(builder.CreateInsertValue(whole, value, field.path));
      } else {
        value = llvm::FindInsertedValue(whole, field.path);
        if (value == nullptr) value = note(builder.CreateExtractValue(whole, field.path));
        has_freed_address_ |= place_of(value).variable != nullptr;
      }
    }
    replace_and_erase(access, whole);
  }

  void forward_block(llvm::MemIntrinsic& block) {
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&block);
    const Place to = place_of(block.getRawDest());
    const Place from = copy != nullptr ? place_of(copy->getRawSource()) : Place{};
    const Place& known = to.goes() ? to : from;
    if (!known.goes()) return;
    Builder builder(&block);
    for (const Field& field :
         fields_within(known.variable->fields, known.offset, plain_length(block), known.variable->size)) {
      const auto address = [&](llvm::Value* start) {
        return builder.CreatePtrAdd(start, builder.getInt64(field.offset));
      };
      llvm::Value* value = llvm::Constant::getNullValue(field.type);
      if (copy != nullptr)
        value = from.goes()
                    ? from.value(field.offset)
                    : builder.CreateAlignedLoad(field.type, address(copy->getRawSource()), kUnaligned);
      if (to.goes()) {
        to.value(field.offset) = value;
      } else {
        builder.CreateAlignedStore(value, address(block.getRawDest()), kUnaligned);
      }
    }
    block.eraseFromParent();
  }

  static void erase_with_steps(llvm::Instruction& address) {
    while (!address.use_empty()) erase_with_steps(*address.user_back());
    address.eraseFromParent();
  }

  llvm::Function& function_;
  FieldTable fields_;
  bool has_freed_address_ = false;
  llvm::MapVector<llvm::AllocaInst*, Variable> variables_;
  std::vector<llvm::Instruction*> wrappings_;  ///< Of fields in structs. Few are needed in the end.
};

}  // namespace

void forward_variables(Kernel& kernel) {
  // Forwarding a pointer can free the variable that it pointed to.
  while (Forwarder(*kernel.function).run()) {
  }
}

}  // namespace kernscope::core::emulator
