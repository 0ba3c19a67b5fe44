#include "emulator/runtime/races/access_slots.hpp"

#include <bit>
#include <utility>

namespace kernscope::core::emulator {
namespace {

// The kinds of a slot's reads and atomics.
constexpr std::uint8_t kPlainRead = 1;
constexpr std::uint8_t kAtomicWrite = 2;
constexpr std::uint8_t kAtomicRead = 4;
constexpr std::uint8_t kGroupScope = 8;
constexpr std::uint8_t kOneValue = kAtomicWrite | kAtomicRead;
// Those of its write.
constexpr std::uint8_t kPlainWrite = 1;
constexpr std::uint8_t kVolatileWrite = 2;
constexpr std::uint8_t kPolled = 4;  ///< Stays for good.
/// Marks a plain access that library_races.hpp excuses. It is to local memory, which has no kGroupScope.
constexpr std::uint8_t kInCollective = 8;

constexpr unsigned kWarpWidth = 5;

Event event_of(const SlotEntry& entry) {
  return {entry.group, static_cast<std::uint32_t>(entry.time), static_cast<std::uint32_t>(entry.item),
          1U << entry.width};
}

SlotEntry widened(SlotEntry entry, unsigned width) {
  entry.width = std::max<unsigned>(entry.width, width);
  entry.item &= ~0U << entry.width;
  return entry;
}

}  // namespace

/// One access, as it goes from slot to slot.
class SlotChecker::Visit {
 public:
  Visit(SlotChecker& checker, const SlotAccess& access, HappensBefore& order)
      : checker_(checker),
        access_(access),
        order_(order),
        mine_{.item = access.item, .time = order.now(access.item), .group = access.group} {
    if (order.now(access.item) >= SlotEntry::kLimit || access.group >= SlotEntry::kLimit)
      found.raise(Doubt::Race, access.group);
  }

  void touch(Slot& slot) {
    if (access_.domain == Domain::Local && slot.write.group != mine_.group) {
      checker_.hold(slot.earlier, nullptr);
      slot = {.write = {.group = mine_.group}};
    }
    const RaceTraits& traits = access_.traits;
    if (traits.polls) slot.write.kinds |= kPolled;
    const bool is_flag = (slot.write.kinds & kPolled) != 0;
    const bool is_atomic_here = is_atomic(access_.kind) || (is_flag && traits.may_be_flag);
    if ((slot.write.kinds & kPlainWrite) != 0 ||
        ((slot.write.kinds & kVolatileWrite) != 0 && !(is_flag && is_atomic_here)))
      check(slot.write, false);
    if (traits.is_cached && ((slot.write.kinds & ~kPolled) != 0 || (kinds_in(slot) & kAtomicWrite) != 0))
      found.raise(Doubt::Race, slot.write.group);
    if (access_.domain == Domain::Image && reads(access_.kind) && slot.write.kinds != 0 &&
        slot.write.group == mine_.group && slot.write.time == mine_.time)
      found.raise(Doubt::Race, slot.write.group);
    const bool is_plain = !is_atomic_here && !traits.stores_one_value;
    if ((is_plain && writes(access_.kind)) || traits.extent < Extent::Group) {
      write(slot);
    } else {
      share(slot, is_plain);
    }
  }

  Suspicion found;

 private:
  static std::uint8_t kinds_in(const Slot& slot) {
    return slot.latest.kinds | (slot.earlier != nullptr ? slot.earlier->kinds : 0);
  }

  [[nodiscard]] std::uint8_t collective_mark() const {
    return access_.traits.is_in_group_collective && access_.domain == Domain::Local ? kInCollective : 0;
  }

  [[nodiscard]] bool is_in_warp(const SlotEntry& entry) const {
    return entry.group == mine_.group && (entry.item ^ mine_.item) >> kWarpWidth == 0;
  }

  void check(const SlotEntry& entry, bool is_shared_entry) {
    Ordered order = order_.order_of(event_of(entry), access_.item);
    if (order == Ordered::Yes) return;
    if ((entry.kinds & collective_mark()) != 0 && writes(access_.kind) && is_in_warp(entry)) return;
    if (is_shared_entry && entry.kinds == kAtomicWrite && !is_atomic(access_.kind))
      order = std::max(order, order_.order_of_atomics(access_.address, access_.item));
    if (order == Ordered::Yes) return;
    if (order == Ordered::No || access_.is_strict) {
      found.raise(Doubt::Race, entry.group);
      return;
    }
    // Stores of one value share a slot as atomics do, but need an acquire like any other store.
    const bool may_be_store =
        !is_shared_entry || ((entry.kinds & kOneValue) == kOneValue && reads(access_.kind));
    if (may_be_store && !is_atomic(access_.kind) && !access_.traits.is_volatile)
      found.raise(Doubt::Idiom, entry.group);
  }

  /// Checks the reads and atomics that `conflicts` picks by their kinds and whether they are the group's own.
  template <class Conflicts>
  void check_shared(const Slot& slot, const Conflicts& conflicts) {
    const auto check_one = [&](const SlotEntry& entry) {
      if (!conflicts(entry.kinds, entry.group == mine_.group)) return;
      if (entry.kinds != kPlainRead || !order_.is_over(event_of(entry), access_.item)) check(entry, true);
    };
    check_one(slot.latest);
    if (slot.earlier == nullptr || !conflicts(slot.earlier->kinds, false)) return;
    const SlotNode* verified = checker_.verified_by_ == &order_ ? checker_.verified_ : nullptr;
    bool all_precede = true;
    for (const SlotNode* node = slot.earlier; node != nullptr && node != verified; node = node->next) {
      if (order_.order_of(event_of(node->entry), kWholeGroup) == Ordered::Yes) continue;
      all_precede = false;
      check_one(node->entry);
      if (found.doubt == Doubt::Race) return;
    }
    if (!all_precede) return;
    checker_.hold(checker_.verified_, slot.earlier);
    checker_.verified_by_ = &order_;
  }

  void write(Slot& slot) {
    check_shared(slot, [](unsigned kinds, bool) { return kinds != 0; });
    checker_.hold(slot.earlier, nullptr);
    mine_.kinds = (slot.write.kinds & kPolled) | (access_.traits.may_be_flag ? kVolatileWrite : kPlainWrite) |
                  collective_mark();
    slot = {.write = mine_};
  }

  [[nodiscard]] std::uint8_t atomic_kinds() const {
    // A compare-and-swap that fails only reads, and a plain store is in no chain.
    const bool may_not_count = access_.traits.polls || access_.traits.stores_one_value;
    return (writes(access_.kind) ? kAtomicWrite : 0) |
           (!writes(access_.kind) || may_not_count ? kAtomicRead : 0) |
           (access_.traits.extent == Extent::Group && access_.domain != Domain::Local ? kGroupScope : 0);
  }

  void share(Slot& slot, bool is_plain) {
    const std::uint8_t own = is_plain ? kPlainRead | collective_mark() : atomic_kinds();
    mine_.kinds = own;
    check_shared(slot, [&](unsigned kinds, bool is_own_group) {
      if (is_plain) return (kinds & kAtomicWrite) != 0;
      if ((own & kAtomicWrite) != 0 && (kinds & kPlainRead) != 0) return true;
      return !is_own_group && ((kinds | own) & kGroupScope) != 0 &&
             (kinds & (kAtomicRead | kAtomicWrite)) != 0;
    });
    add(slot);
  }

  /// Whether whatever races with the entry also races with this access.
  bool stands_for(const SlotEntry& entry) {
    // Only a release could order those, which is rare and slow to find out.
    if (entry.group == mine_.group && entry.time >= mine_.time &&
        (entry.item != mine_.item || entry.width != 0))
      return false;
    if ((collective_mark() & ~entry.kinds) != 0) return false;
    return (entry.kinds & ~mine_.kinds) == 0 &&
           order_.order_of(event_of(entry), access_.item) == Ordered::Yes;
  }

  void add(Slot& slot) {
    const SlotEntry old = std::exchange(slot.latest, mine_);
    if (old.kinds == 0) return;
    const bool in_warp = is_in_warp(old);
    const bool is_replaced = stands_for(old);
    if (!is_replaced && in_warp && old.kinds == mine_.kinds) {
      slot.latest = widened(old, std::bit_width<unsigned>(old.item ^ mine_.item));
      slot.latest.time = std::max<std::uint32_t>(old.time, mine_.time);
      return;
    }
    SlotNode* rest = slot.earlier;
    while (rest != nullptr && stands_for(rest->entry)) rest = rest->next;
    // Without its lanes, an entry is the same for many granules.
    if (!is_replaced) rest = checker_.node_for(in_warp ? old : widened(old, kWarpWidth), rest);
    checker_.hold(slot.earlier, rest);
  }

  SlotChecker& checker_;
  const SlotAccess& access_;
  HappensBefore& order_;
  SlotEntry mine_;
};

void SlotChecker::hold(SlotNode*& holder, SlotNode* node) {
  if (holder == node) return;
  if (node != nullptr) node->references.fetch_add(1, std::memory_order_relaxed);
  SlotNode* old = std::exchange(holder, node);
  while (old != nullptr && old->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    SlotNode* next = std::exchange(old->next, free_);
    free_ = std::exchange(old, next);
  }
}

SlotNode* SlotChecker::node_for(const SlotEntry& entry, SlotNode* next) {
  // Warps that take turns would otherwise list each other again and again.
  for (const SlotNode* node = next;
       node != nullptr && node->entry.group == entry.group && node->entry.time == entry.time;
       node = node->next) {
    if (node->entry == entry) return next;
  }
  const std::uint64_t hash =
      (std::bit_cast<std::uint64_t>(entry) + std::bit_cast<std::uintptr_t>(next)) * 0x9e3779b97f4a7c15;
  SlotNode*& recent = recent_[(hash >> 58) % recent_.size()];
  if (recent != nullptr && recent->entry == entry && recent->next == next) return recent;
  SlotNode* node = free_ != nullptr ? std::exchange(free_, free_->next) : &nodes_.emplace_back();
  node->entry = entry;
  node->kinds = entry.kinds | (next != nullptr ? next->kinds : 0);
  node->next = nullptr;
  hold(node->next, next);
  hold(recent, node);
  return node;
}

Suspicion SlotChecker::touch(std::span<Slot> slots, const SlotAccess& access, HappensBefore& order) {
  Visit visit(*this, access, order);
  for (Slot& slot : slots) visit.touch(slot);
  return visit.found;
}

void SlotChecker::forget(std::span<Slot> slots, std::uint32_t item) {
  for (Slot& slot : slots) {
    if (slot.write.item == item) slot.write.kinds &= kPolled;
    if (slot.latest.item == item && slot.latest.width == 0) slot.latest = {};
  }
}

}  // namespace kernscope::core::emulator
