#include "emulator/runtime/races/library_races.hpp"

namespace kernscope::core::emulator {

bool LibraryRaces::excuses(const Race& race, const RacyWord& word) {
  const Record& earlier = race.earlier;
  const Record& later = race.later;
  const bool changes_nothing = (earlier.rewrites && later.kind == AccessKind::Read) ||
                               (later.rewrites && earlier.kind == AccessKind::Read);
  const auto& sites = launch_.layout.sites;
  if (race.object->space == Space::Local && later.kind == AccessKind::Write &&
      earlier.item / kWarpSize == later.item / kWarpSize &&
      sites[earlier.site].traits.is_in_group_collective && sites[later.site].traits.is_in_group_collective)
    return true;
  const bool may_be_unread = race.object->space == Space::Local && earlier.kind == AccessKind::Write &&
                             later.kind == AccessKind::Write &&
                             library_.may_be_one_statement(earlier.site, later.site);
  if ((!changes_nothing && !may_be_unread) || !library_.is_excusable(earlier.site) ||
      !library_.is_excusable(later.site))
    return false;
  if (may_be_unread) unread_.insert_or_assign(word, race);
  return true;
}

std::optional<Race> LibraryRaces::reveals(const Record& access, const RacyWord& word) {
  const auto held = unread_.find(word);
  if (held == unread_.end() || (held->second.later.bytes & access.bytes) == 0) return std::nullopt;
  const Race race = held->second;
  unread_.erase(held);
  return reads(access.kind) ? std::optional(race) : std::nullopt;
}

}  // namespace kernscope::core::emulator
