#pragma once

// Thrust and CUB have two races that cannot change a result, and that no user could mend. `unique` stores an
// element over itself while the next block reads it. Run-length encoding sends unwanted items to a word of
// shared memory that nothing reads. In users' own code both are more likely mistakes, and so stay races.
//
// Cooperative groups have a third. A collective of a large tile overwrites the word from which its warp read
// the last one's result, with only a shuffle between, and all its lanes store there. Slots know this rule
// too, or each such launch would run again on one thread.

#include <map>

#include "emulator/runtime/races/race_text.hpp"
#include "emulator/runtime/state/library_sites.hpp"

namespace kernscope::core::emulator {

/// A word's address, and for local memory its group.
using RacyWord = std::pair<DeviceAddress, std::uint64_t>;

class LibraryRaces {
 public:
  explicit LibraryRaces(const LaunchState& launch) : launch_(launch), library_(launch) {}

  /// Whether the race is harmless, at least until its word is read.
  bool excuses(const Race& race, const RacyWord& word);
  /// Every access must be told, before its own races. Returns an excused race whose outcome it reads.
  std::optional<Race> reveals(const Record& access, const RacyWord& word);

 private:
  const LaunchState& launch_;
  LibrarySites library_;
  std::map<RacyWord, Race> unread_;
};

}  // namespace kernscope::core::emulator
