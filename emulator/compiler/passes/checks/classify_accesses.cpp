// Several rules of ordering turn on what an access is for, which only the code around it shows: whether a
// load polls a flag, seeds a compare-and-swap, or is never used. abi/race_traits.hpp lists them.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/passes/common/value_flow.hpp"
#include "model/support/language.hpp"

namespace kernscope::core::emulator {
namespace {

/// Some objects, as several pointers may reach them.
class ObjectSet {
 public:
  explicit ObjectSet(const Kernel& kernel) : kernel_(kernel) {}

  void add(const Reach& reach) {
    ++all_;
    wild_ += reach.anything ? 1 : 0;
    for (const std::uint32_t object : reach.objects) ++counts_[memory_of(object)];
  }

  /// At least as many as the pointers that may meet this one.
  [[nodiscard]] std::size_t meeting(const Reach& reach) const {
    std::size_t count = wild_;
    for (const std::uint32_t object : reach.objects)
      count += object != 0 ? counts_.lookup(memory_of(object)) : 0;
    return reach.anything ? all_ : count;
  }

 private:
  [[nodiscard]] std::int64_t memory_of(std::uint32_t object) const {
    const auto memory = alias_class_of(kernel_, kernel_.tables.objects[object]);
    return memory ? ~static_cast<std::int64_t>(*memory) : object;
  }

  const Kernel& kernel_;
  llvm::DenseMap<std::int64_t, std::size_t> counts_;
  std::size_t wild_ = 0;
  std::size_t all_ = 0;
};

bool is_never_used(const llvm::Instruction& load) {
  return !flows_to(load, [](const llvm::Use&, const llvm::Instruction& user) {
    return only_moves(user) ||
                   (!user.mayHaveSideEffects() && !user.mayReadFromMemory() && !user.isTerminator())
               ? Flow::GoesOn
               : Flow::Found;
  });
}

/// Whatever the load gives, the swap fails unless memory holds it.
bool only_seeds_swap(const Kernel& kernel, const llvm::LoadInst& load) {
  // A union, which gives a float's bits, stays in memory.
  const auto sets_variable = [&](const llvm::Instruction& user) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&user);
    return store != nullptr && primitive_of(*store->getPointerOperand()) == Primitive::Object &&
           must_be_in(Space::Private, kernel, store->getPointerOperand());
  };
  const bool is_compared = flows_to(load, [&](const llvm::Use& use, const llvm::Instruction& user) {
    if (sets_variable(user)) return Flow::GoesOnInLoads;
    const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&user);
    if (swap == nullptr) return only_moves(user) || user.isBitwiseLogicOp() ? Flow::GoesOn : Flow::Ends;
    return use.getOperandNo() == 1 && is_same_value(swap->getPointerOperand(), load.getPointerOperand())
               ? Flow::Found
               : Flow::Ends;
  });
  // Beyond a phi it is the loop's guess, which ends as a value that the swap has confirmed.
  return is_compared && !flows_to(load, [&](const llvm::Use&, const llvm::Instruction& user) {
           if (llvm::isa<llvm::StoreInst>(user))
             return sets_variable(user) ? Flow::GoesOnInLoads : Flow::Found;
           return llvm::isa<llvm::PHINode>(user) || user.isAtomic() ? Flow::Ends : Flow::GoesOn;
         });
}

/// Whether the value is used, at the latest, before each barrier that can come next.
bool is_used_before_barrier(const llvm::Instruction& load) {
  llvm::SmallPtrSet<const llvm::Instruction*, 8> users;
  flows_to(load, [&](const llvm::Use&, const llvm::Instruction& user) {
    if (only_moves(user)) return Flow::GoesOn;
    users.insert(&user);
    return Flow::Ends;
  });
  // A path with no use at all does not matter: there the value is never needed.
  using Place = std::pair<const llvm::Instruction*, bool>;
  std::set<Place> entered;
  for (llvm::SmallVector<Place> places{{load.getNextNode(), false}}; !places.empty();) {
    auto [at, is_past_barrier] = places.pop_back_val();
    for (; at != &load && !users.contains(at) && !at->isTerminator(); at = at->getNextNode())
      is_past_barrier |= primitive_of(*at) == Primitive::Barrier;
    if (users.contains(at) && is_past_barrier) return false;
    if (at == &load || users.contains(at)) continue;
    for (const llvm::BasicBlock* next : llvm::successors(at)) {
      if (entered.emplace(&next->front(), is_past_barrier).second)
        places.emplace_back(&next->front(), is_past_barrier);
    }
  }
  return true;
}

/// A constant, an argument or the local size.
bool is_same_in_launch(Kernel& kernel, const llvm::Value* value) {
  while (llvm::isa<llvm::CastInst>(value) || primitive_of(*value) == Primitive::Read)
    value = llvm::cast<llvm::User>(value)->getOperand(0);
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
  return llvm::isa<llvm::Constant>(value) || local_size_axis(*value) ||
         (load != nullptr && load->hasMetadata(llvm::LLVMContext::MD_invariant_load) &&
          llvm::getUnderlyingObject(load->getPointerOperand()) ==
              kernel.state(offsetof(GroupState, arguments)));
}

/// As CUDA C++ spells it.
std::string name_of_atomic(const llvm::Instruction& atomic) {
  using Update = llvm::AtomicRMWInst;
  const auto* update = llvm::dyn_cast<Update>(&atomic);
  if (update == nullptr) return llvm::isa<llvm::AtomicCmpXchgInst>(atomic) ? "atomicCAS" : "";
  switch (update->getOperation()) {
    case Update::Xchg: return "atomicExch";
    case Update::And: return "atomicAnd";
    case Update::Or: return "atomicOr";
    case Update::Xor: return "atomicXor";
    case Update::Min:
    case Update::UMin: return "atomicMin";
    case Update::Max:
    case Update::UMax: return "atomicMax";
    case Update::UIncWrap: return "atomicInc";
    case Update::UDecWrap: return "atomicDec";
    default: return "atomicAdd";
  }
}

/// The object, if the access is a warp's arrival at the barrier in a `block_tile_memory`. PTX without source
/// lines has no other sign of cooperative groups' collectives.
std::optional<std::uint32_t> tile_memory_of(const Kernel& kernel, const Access& access) {
  constexpr std::uint64_t kMaxTileMemory = 288;
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(access.instruction);
  const auto index = access.target.reach.only_object();
  if (update == nullptr || update->getOperation() != llvm::AtomicRMWInst::Or || access.ordering == nullptr ||
      !index || language_of(kernel.tables.sites[access.site].where.file) != Language::Ptx)
    return std::nullopt;
  const auto* order = llvm::dyn_cast<llvm::ConstantInt>(access.ordering->getArgOperand(0));
  const ObjectInfo& object = kernel.tables.objects[*index];
  const bool fits =
      object.space == Space::Local && !object.is_dynamic_shared && object.size <= kMaxTileMemory;
  return fits && order != nullptr && static_cast<Order>(order->getZExtValue()) == Order::AcquireRelease
             ? index
             : std::nullopt;
}

class Classifier {
 public:
  Classifier(Kernel& kernel, const std::vector<Access>& accesses)
      : kernel_(kernel),
        is_strict_(kernel.specialisation.is_strict),
        volatile_is_strong_(!is_strict_ || kernel.signature.api == Api::Cuda),
        polled_(kernel),
        written_(kernel),
        plain_(kernel),
        atomic_(kernel) {
    for (const Access& access : accesses) {
      const Reach& reach = access.target.reach;
      if (has_hint(*access.instruction, AccessHint::Polls)) polled_.add(reach);
      if (writes(access.kind)) written_.add(reach);
      (is_atomic(access.kind) ? atomic_ : plain_).add(reach);
      if (const auto object = tile_memory_of(kernel, access)) tile_memories_.insert(object);
      has_swaps_ |= llvm::isa<llvm::AtomicCmpXchgInst>(access.instruction);
      if (is_atomic(access.kind) && extent_in(access) == Extent::Device) has_device_atomics_ = true;
    }
    for (const llvm::CallInst* barrier : calls_to(Primitive::Barrier, *kernel.function)) {
      const auto* flags = llvm::dyn_cast<llvm::ConstantInt>(barrier->getArgOperand(0));
      always_fenced_ &= flags != nullptr ? flags->getZExtValue() : 0;
    }
    has_group_copies_ = !calls_to(Primitive::GroupOp, GroupOp::Copy, *kernel.function).empty();
  }

  [[nodiscard]] RaceTraits traits_of(const Access& access) const {
    const std::optional<Space> space = common_space(kernel_, access.target.reach);
    if (space == Space::Private) return {};
    const llvm::Instruction& instruction = *access.instruction;
    RaceTraits traits;
    traits.is_ignored =
        kernel_.specialisation.ignored_races.contains(kernel_.tables.sites[access.site].where);
    traits.polls =
        has_hint(instruction, AccessHint::Polls) && (instruction.isAtomic() || volatile_is_strong_);
    if (is_atomic(access.kind)) {
      traits.may_be_reset = plain_.meeting(access.target.reach) != 0;
      traits.extent = extent_in(access);
      if (space == Space::Local && traits.extent == Extent::Group) traits.extent = Extent::Device;
      // The pre-filter does not compare scopes, as OpenCL's letter does, so it must suspect the narrower.
      if (traits.extent == Extent::Group && has_device_atomics_ && !volatile_is_strong_)
        traits.extent = Extent::WorkItem;
      return traits;
    }
    traits.is_in_group_collective =
        !is_strict_ && (has_hint(instruction, AccessHint::InGroupCollective) ||
                        tile_memories_.contains(access.target.reach.only_object()));
    traits.is_volatile = volatile_is_strong_ && !llvm::isa<llvm::MemIntrinsic>(instruction) &&
                         (instruction.isVolatile() || has_hint(instruction, AccessHint::BypassesCache));
    traits.may_be_flag = traits.is_volatile && polled_.meeting(access.target.reach) != 0;
    if (access.kind == AccessKind::Read && (has_group_copies_ || written_.meeting(access.target.reach) != 0))
      classify_read(access, space, traits);
    traits.stores_one_value = !is_strict_ && !traits.may_be_flag && !has_group_copies_ &&
                              llvm::isa<llvm::StoreInst>(instruction) &&
                              written_.meeting(access.target.reach) == 1 &&
                              atomic_.meeting(access.target.reach) == 0 && is_one_value(access);
    return traits;
  }

 private:
  static Extent extent_in(const Access& access) {
    if (access.ordering == nullptr) return Extent::Device;
    const auto* scope = llvm::dyn_cast<llvm::ConstantInt>(access.ordering->getArgOperand(2));
    return scope != nullptr ? extent_of(static_cast<Scope>(scope->getZExtValue())) : Extent::WorkItem;
  }

  /// Two such stores that overlap then do so wholly.
  [[nodiscard]] bool is_one_value(const Access& access) const {
    return access.size == llvm::ConstantInt::get(access.size->getType(), access.alignment.value()) &&
           is_same_in_launch(kernel_, access.instruction->getOperand(0));
  }

  void classify_read(const Access& access, std::optional<Space> space, RaceTraits& traits) const {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(access.instruction);
    // A copy's value is used at once.
    traits.ends_before_barrier = load == nullptr && !is_asynchronous(*access.instruction);
    if (load == nullptr) return;
    const auto index = access.target.reach.only_object();
    const ObjectInfo* object = index ? &kernel_.tables.objects[*index] : nullptr;
    traits.is_cached = has_hint(*load, AccessHint::ReadOnlyCache) ||
                       (object != nullptr && object->parameter &&
                        kernel_.signature.parameters[*object->parameter].is_read_through_cache);
    traits.is_ignored |= !is_strict_ && is_never_used(*load);
    traits.seeds_swap = has_swaps_ && (!is_strict_ || traits.is_volatile) && only_seeds_swap(kernel_, *load);
    std::uint32_t flags = space == Space::Local ? kFenceLocal : kFenceGlobal;
    if (!space) flags |= kFenceLocal;
    if (object != nullptr && object->is_image) flags = kFenceImage;
    traits.ends_before_barrier = (flags & ~always_fenced_) != 0 && is_used_before_barrier(*load);
  }

  Kernel& kernel_;
  bool is_strict_;
  bool volatile_is_strong_;  ///< PTX makes it a relaxed atomic, but OpenCL promises nothing.
  ObjectSet polled_;
  ObjectSet written_;
  ObjectSet plain_;
  ObjectSet atomic_;
  std::set<std::optional<std::uint32_t>> tile_memories_;
  bool has_swaps_ = false;
  bool has_device_atomics_ = false;
  bool has_group_copies_ = false;
  std::uint32_t always_fenced_ = UINT32_MAX;
};

}  // namespace

void classify_accesses(Kernel& kernel, std::vector<Access>& accesses) {
  const Classifier classifier(kernel, accesses);
  for (Access& access : accesses) {
    Site& site = kernel.tables.sites[access.site];
    site.traits = access.traits = classifier.traits_of(access);
    if (is_atomic(access.kind)) site.operation = name_of_atomic(*access.instruction);
  }
}

}  // namespace kernscope::core::emulator
