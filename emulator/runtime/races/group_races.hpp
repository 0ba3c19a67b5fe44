#pragma once

#include <array>
#include <mutex>
#include <optional>

#include "emulator/runtime/races/access_history.hpp"
#include "emulator/runtime/races/access_slots.hpp"
#include "emulator/runtime/races/grid_phases.hpp"
#include "emulator/runtime/races/race_shadow.hpp"
#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {

inline Domain domain_of(const Object& object) {
  if (object.space == Space::Local) return Domain::Local;
  return object.is_image ? Domain::Image : Domain::Global;
}

/// One group's part of the race checks, and the one place that is told of its synchronisation. It moves the
/// pre-filter's epochs on, and the order of each Domain that slots or the exact detector ask about.
class GroupRaces : Immovable {
 public:
  struct Barrier {
    std::uint32_t site = 0;
    std::uint32_t flags = 0;
  };

  explicit GroupRaces(Group& group);
  ~GroupRaces();

  void start();
  void barrier(const Barrier& barrier, Scope scope);
  void sync_warp(std::uint32_t warp, std::uint32_t lanes, std::uint32_t flags);
  void exchange(std::uint32_t warp, std::uint32_t lanes) const;
  /// For a barrier of some warps; see HappensBefore.
  void arrive(std::uint32_t channel, std::uint32_t warp) const;
  void depart(std::uint32_t channel, std::uint32_t warps) const;
  void fence(std::uint32_t item, std::uint32_t flags, Order order, Scope scope) const;
  /// `atomic` must follow, once the access has been made.
  void begin_atomic(const Object& object, std::uint64_t offset);
  void atomic(std::uint32_t item, AtomicOperation atomic);

  /// It must be one of the launch's ordered domains.
  [[nodiscard]] HappensBefore& order(Domain domain) const {
    return *orders_[static_cast<std::size_t>(domain)];
  }
  [[nodiscard]] std::uint64_t barriers_passed() const { return barriers_passed_; }
  [[nodiscard]] const Barrier& last_barrier() const { return last_barrier_; }
  /// Calls `visit(order, domain)` for each ordered domain that `flags` name.
  template <class Visit>
  void for_each_order(std::uint32_t flags, const Visit& visit) const {
    for_each_lane(flags & group_.launch().ordered_domains,
                  [&](std::uint32_t domain) { visit(*orders_[domain], static_cast<Domain>(domain)); });
  }

  // For the pre-filter.
  [[nodiscard]] std::uint64_t owner() const {
    return group_.state().launch_stamp + RaceShadow::kFirstGroup + group_.number();
  }
  GridPhases::Member phase;
  Pages local_slots;
  SlotChecker slot_checker;
  /// For the exact detector.
  std::optional<AccessHistory> local_history;

 private:
  std::uint64_t next_local_epoch() { return local_epoch_ += 1 << kEpochShift; }

  Group& group_;
  Pages local_cells_;
  std::uint64_t local_epoch_ = 0;
  std::array<std::uint64_t, kMaxGroupSize / kWarpSize> warp_stamps_{};
  std::array<std::unique_ptr<HappensBefore>, kDomains> orders_;
  std::unique_lock<SpinLock> chain_lock_;
  std::uint64_t barriers_passed_ = 0;
  Barrier last_barrier_;
};

inline constexpr std::uint32_t kFenceAll = kFenceLocal | kFenceGlobal | kFenceImage;

}  // namespace kernscope::core::emulator
