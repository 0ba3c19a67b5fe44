#pragma once

// The second step of race detection; race_prefilter.hpp is the first. Each access is compared with the
// earlier ones to its word, which access_history.hpp keeps. happens_before.hpp says whether they are ordered,
// and race_rules.hpp what follows. It runs on one thread, which gives a racy kernel the same findings on
// every run.

#include <array>
#include <map>
#include <set>
#include <vector>

#include "emulator/runtime/races/library_races.hpp"
#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {

/// Finds every pair of source lines that race, exact to the byte.
class RaceDetector {
 public:
  RaceDetector(const LaunchState& launch, std::span<const UsedBuffer> buffers);

  void watch(const Buffer& buffer) {
    global_.try_emplace(&buffer, buffer.data.size(), !launch_.layout.races.synchronises);
  }
  void forget(const Buffer& buffer) { global_.erase(&buffer); }

  /// It comes after the access, whose value it reads from memory.
  void access(Group& group, std::uint32_t item, std::uint32_t site, AccessKind kind, const Bytespan& bytes,
              Extent extent = Extent::Device);
  void note_fence(const Group& group, std::uint32_t site, Scope scope);

  /// Accesses by a copy item belong to the latest copy. Returns its number.
  std::uint64_t begin_copy();
  /// `item` is the copy's own.
  void complete_copy(Group& group, std::uint32_t item, std::uint64_t copy);

  /// Once the launch has run: the races between volatile accesses whose words turned out not to be flags.
  [[nodiscard]] std::vector<Finding> held_races() const;

 private:
  static constexpr std::uint32_t kInFlight = UINT32_MAX;

  AccessHistory* history_of(const Group& group, const Object& object);
  Ordered order_of(HappensBefore& order, Domain domain, const Record& earlier, const Record& later) const;
  void note(const Group& group, const Race& race);
  void check_word(const Group& group, AccessHistory& history, const Bytespan& bytes, std::uint64_t word,
                  const Record& access);
  /// Whether the race is none if its word is ever polled.
  [[nodiscard]] bool may_be_on_flag(const Race& race) const;
  void report(Group& group, Race& race);

  const LaunchState& launch_;
  LibraryRaces library_races_{launch_};
  std::map<const Buffer*, AccessHistory> global_;
  std::vector<std::array<std::uint32_t, kDomains>> copy_ends_;
  std::vector<Race> found_;  ///< The races of the access being checked.
  /// By group, the site of its last fence, if that does not reach the device.
  std::map<std::uint64_t, std::uint32_t> narrow_fences_;
  std::set<RacyWord> flags_;
  /// For each pair of sites at a word, its first race and how many there were.
  std::map<RacyWord, std::vector<std::pair<Race, std::uint64_t>>> held_;
};

}  // namespace kernscope::core::emulator
