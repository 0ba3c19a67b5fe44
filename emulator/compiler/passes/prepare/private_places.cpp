#include "emulator/compiler/passes/prepare/private_places.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::int64_t kAddressBytes = 8;

PrivatePlace trace(const llvm::Value* address, unsigned steps) {
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(address)) return {variable, 0};
  const auto* step = llvm::dyn_cast<llvm::Instruction>(address);
  if (step == nullptr || steps == 0) return {};
  const auto primitive = primitive_of(*step);
  const bool moves = llvm::isa<llvm::GetElementPtrInst>(step) || step->getOpcode() == llvm::Instruction::Add;
  if (!moves && !llvm::isa<llvm::PtrToIntInst>(step) && primitive != Primitive::Address &&
      primitive != Primitive::Member)
    return {};
  PrivatePlace place = trace(step->getOperand(0), steps - 1);
  if (!moves || !place.offset) return place;
  llvm::APInt distance(64, 0);
  const auto* number = llvm::dyn_cast<llvm::ConstantInt>(step->getOperand(1));
  if (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(step)) {
    if (!element->accumulateConstantOffset(step->getDataLayout(), distance)) return {place.variable};
  } else if (number != nullptr) {
    distance = number->getValue();
  } else {
    return {place.variable};
  }
  if (!distance.isSignedIntN(32)) return {place.variable};
  return {place.variable, *place.offset + distance.getSExtValue()};
}

/// The addresses that a block has stored in private variables so far.
class StoredAddresses {
 public:
  void note(const llvm::StoreInst& store) {
    const PrivatePlace place = private_place_of(store.getPointerOperand());
    const auto size =
        static_cast<std::int64_t>(store.getDataLayout().getTypeStoreSize(store.getOperand(0)->getType()));
    llvm::erase_if(stored_, [&](const Stored& old) {
      const bool misses =
          place.offset && (*place.offset + size <= old.offset || old.offset + kAddressBytes <= *place.offset);
      return place.variable == nullptr || (place.variable == old.variable && !misses);
    });
    if (place.offset && fits(place, store) && private_place_of(store.getOperand(0)).variable != nullptr)
      stored_.push_back({place.variable, *place.offset, store.getOperand(0)});
  }

  [[nodiscard]] llvm::Value* value_of(const llvm::LoadInst& load) const {
    const PrivatePlace place = stored_.empty() ? PrivatePlace{} : private_place_of(load.getPointerOperand());
    const auto* found = llvm::find_if(stored_, [&](const Stored& old) {
      return old.variable == place.variable && old.offset == place.offset;
    });
    return found != stored_.end() && fits(place, load) ? found->value : nullptr;
  }

  /// Of one variable, or of all.
  void forget(const llvm::Value* variable) {
    llvm::erase_if(stored_,
                   [&](const Stored& old) { return variable == nullptr || old.variable == variable; });
  }

 private:
  struct Stored {
    const llvm::AllocaInst* variable;
    std::int64_t offset;
    llvm::Value* value;
  };

  /// Whether it is an access to a whole address, and has no fault.
  static bool fits(const PrivatePlace& place, const llvm::Instruction& access) {
    if (!place.offset || *place.offset < 0 ||
        !llvm::getLoadStoreType(&access)->isIntegerTy(8 * kAddressBytes))
      return false;
    const auto size = place.variable->getAllocationSize(access.getDataLayout());
    return size && std::cmp_less_equal(*place.offset + kAddressBytes, size->getFixedValue()) &&
           llvm::isAligned(llvm::getLoadStoreAlignment(&access), *place.offset);
  }

  llvm::SmallVector<Stored> stored_;
};

}  // namespace

PrivatePlace private_place_of(const llvm::Value* address) { return trace(address, 16); }

bool forward_addresses(Kernel& kernel) {
  bool has_forwarded = false;
  for (llvm::BasicBlock& block : *kernel.function) {
    StoredAddresses stored;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(block)) {
      const auto primitive = primitive_of(instruction);
      if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
        stored.note(*store);
      } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
        llvm::Value* address = stored.value_of(*load);
        if (address != nullptr) replace_and_erase(*load, address);
        has_forwarded |= address != nullptr;
      } else if (primitive == Primitive::InScope || llvm::isa<llvm::LifetimeIntrinsic>(instruction)) {
        stored.forget(private_place_of(instruction.getOperand(0)).variable);
      } else if (llvm::isa<llvm::MemIntrinsic>(instruction) || instruction.isAtomic() ||
                 primitive == Primitive::Service) {
        stored.forget(nullptr);
      }
    }
  }
  return has_forwarded;
}

}  // namespace kernscope::core::emulator
