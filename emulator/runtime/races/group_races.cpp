#include "emulator/runtime/races/group_races.hpp"

#include <algorithm>

#include "emulator/runtime/races/race_detector.hpp"
#include "emulator/runtime/races/race_prefilter.hpp"

namespace kernscope::core::emulator {
namespace {

/// Conflicts with every access, and stays as it is. Generated code then takes all to the runtime.
constexpr std::uint64_t kAlwaysInConflict = INT64_MAX;

}  // namespace

GroupRaces::GroupRaces(Group& group) : group_(group) {
  const LaunchState& launch = group.launch();
  const RaceChecks& checks = launch.layout.races;
  for_each_lane(launch.ordered_domains, [&](std::uint32_t domain) {
    const HappensBefore::Setup setup{
        .domain = static_cast<Domain>(domain),
        .group_size = launch.group_size,
        .narrowest_scope = checks.narrowest_scope,
        .narrowest =
            std::min(checks.narrowest_scope, checks.has_local_atomics ? Extent::Group : Extent::Device),
        .is_strict = launch.is_strict,
        .follows_reads = checks.waits_for_reads && static_cast<Domain>(domain) == Domain::Global};
    orders_[domain] = std::make_unique<HappensBefore>(setup, *launch.chains);
  });
  if (launch.detector != nullptr) local_history.emplace(launch.local_bytes, !checks.synchronises);
  if (launch.prefilter == nullptr) return;
  const std::uint64_t cells = launch.local_bytes >> checks.local.granule_shift;
  local_cells_ = Pages(cells * sizeof(std::uint64_t));
  if (launch.prefilter->plan().local_watch == Watch::Slots) {
    std::fill_n(local_cells_.as<std::uint64_t>(), cells, kAlwaysInConflict);
    local_slots = Pages((launch.local_bytes >> checks.local.finest_shift) * sizeof(Slot));
  }
  GroupState& state = group.state();
  state.local_cells = local_cells_.as<std::uint64_t>();
  state.warp_stamps = warp_stamps_.data();
  state.ordered_domains = launch.ordered_domains;
}

GroupRaces::~GroupRaces() {
  if (RacePrefilter* prefilter = group_.launch().prefilter) prefilter->add_tallied(group_.state().tallied);
}

void GroupRaces::start() {
  barriers_passed_ = 0;
  for_each_order(kFenceAll, [&](HappensBefore& order, Domain) { order.start(group_.index()); });
  if (local_history) local_history->clear();
  if (const RacePrefilter* prefilter = group_.launch().prefilter) {
    group_.state().stamps[static_cast<std::size_t>(Domain::Local)] = next_local_epoch();
    phase = {};
    prefilter->enter(group_);
    slot_checker.start();
  }
}

void GroupRaces::barrier(const Barrier& barrier, Scope scope) {
  ++barriers_passed_;
  last_barrier_ = barrier;
  for_each_order(barrier.flags, [&](HappensBefore& order, Domain) { order.barrier(extent_of(scope)); });
  RacePrefilter* prefilter = group_.launch().prefilter;
  if (prefilter == nullptr) return;
  auto& [local, global, image] = group_.state().stamps;
  if ((barrier.flags & kFenceLocal) != 0) local = next_local_epoch();
  global = prefilter->next_stamp(global, (barrier.flags & kFenceGlobal) != 0);
  image = prefilter->next_stamp(image, (barrier.flags & kFenceImage) != 0);
  if ((barrier.flags & kFenceGlobal) != 0) prefilter->pass_barrier(group_, barrier.site);
}

void GroupRaces::sync_warp(std::uint32_t warp, std::uint32_t lanes, std::uint32_t flags) {
  const LaunchState& launch = group_.launch();
  for_each_order(flags, [&](HappensBefore& order, Domain) { order.sync_warp(warp, lanes); });
  const bool is_whole =
      warp * kWarpSize + std::countr_one(lanes) >= std::min(launch.group_size, (warp + 1) * kWarpSize);
  if (is_whole && (flags & kFenceLocal) != 0 && launch.layout.races.has_warp_epochs)
    warp_stamps_[warp] = next_local_epoch();
}

void calls::sync_whole_warp(GroupState* state, std::uint32_t item) {
  state->group->races->sync_warp(item / kWarpSize, kWholeWarp, kFenceAll);
}

void GroupRaces::exchange(std::uint32_t warp, std::uint32_t lanes) const {
  for_each_order(kFenceLocal | kFenceGlobal,
                 [&](HappensBefore& order, Domain) { order.exchange(warp, lanes); });
}

void GroupRaces::arrive(std::uint32_t channel, std::uint32_t warp) const {
  for_each_order(kFenceAll, [&](HappensBefore& order, Domain) { order.arrive(channel, warp); });
}

void GroupRaces::depart(std::uint32_t channel, std::uint32_t warps) const {
  for_each_order(kFenceAll, [&](HappensBefore& order, Domain) { order.depart(channel, warps); });
}

void GroupRaces::fence(std::uint32_t item, std::uint32_t flags, Order order, Scope scope) const {
  for_each_order(flags, [&](HappensBefore& domain, Domain) { domain.fence(item, order, extent_of(scope)); });
}

void GroupRaces::begin_atomic(const Object& object, std::uint64_t offset) {
  if (group_.launch().ordered_domains != 0 && object.space == Space::Global)
    chain_lock_ = std::unique_lock(group_.launch().chains->stripe_of(object.address + offset).mutex);
}

void GroupRaces::atomic(std::uint32_t item, AtomicOperation atomic) {
  const std::unique_lock lock = std::move(chain_lock_);
  for_each_order(kFenceAll, [&](HappensBefore& order, Domain domain) {
    // Only a fence that names images orders them. That domain comes last.
    if (domain == Domain::Image) atomic.order = Order::Relaxed;
    order.atomic(item, atomic);
  });
}

void calls::begin_atomic(GroupState* state, const Object* object, std::uint64_t offset) noexcept {
  state->group->races->begin_atomic(*object, offset);
}

void calls::record_atomic(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                          std::uint64_t offset, std::uint64_t size, std::uint32_t wrote, std::uint32_t order,
                          std::uint32_t scope) {
  Group& group = *state->group;
  const LaunchState& launch = group.launch();
  if (launch.ordered_domains == 0 || object->space == Space::Private) return;
  const Site& place = launch.layout.sites[site];
  const AccessKind kind = wrote == 0 && is_atomic(place.access) ? AccessKind::AtomicRead : place.access;
  const Extent extent = extent_of(static_cast<Scope>(scope));
  // What this atomic acquires cannot excuse the atomic itself: had it come first, it would have learned
  // nothing.
  if (launch.detector != nullptr)
    launch.detector->access(group, item, site, kind, {object, offset, size}, extent);
  if (!launch.layout.races.releases) return;
  group.races->atomic(item, {object->address + offset, object->space == Space::Local, reads(kind),
                             writes(kind), place.traits.polls && !writes(place.access),
                             place.traits.may_be_reset, static_cast<Order>(order), extent});
}

void calls::record_fence(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint32_t flags,
                         std::uint32_t order, std::uint32_t scope) {
  Group& group = *state->group;
  group.races->fence(item, flags, static_cast<Order>(order), static_cast<Scope>(scope));
  if (RaceDetector* detector = group.launch().detector)
    detector->note_fence(group, site, static_cast<Scope>(scope));
}

}  // namespace kernscope::core::emulator
