#include "emulator/runtime/races/library_races.hpp"

#include "model/source/system_headers.hpp"

namespace kernscope::core::emulator {

bool LibraryRaces::is_in_library(const Record& access) {
  const auto [known, is_new] = is_in_library_.try_emplace(access.site);
  if (is_new) known->second = cuda::is_system_header(launch_.layout.sites[access.site].where.file);
  return known->second;
}

bool LibraryRaces::excuses(const Race& race, const RacyWord& word) {
  if (launch_.is_strict || launch_.layout.api != Api::Cuda) return false;
  const Record& earlier = race.earlier;
  const Record& later = race.later;
  const bool changes_nothing = (earlier.rewrites && later.kind == AccessKind::Read) ||
                               (later.rewrites && earlier.kind == AccessKind::Read);
  const auto& sites = launch_.layout.sites;
  const bool may_be_unread = race.object->space == Space::Local && earlier.kind == AccessKind::Write &&
                             later.kind == AccessKind::Write &&
                             sites[earlier.site].place == sites[later.site].place;
  if ((!changes_nothing && !may_be_unread) || !is_in_library(earlier) || !is_in_library(later)) return false;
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
