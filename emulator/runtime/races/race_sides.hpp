#pragma once

#include <array>
#include <map>
#include <tuple>

#include "emulator/abi/address.hpp"
#include "emulator/runtime/state/work_item.hpp"
#include "model/findings/finding.hpp"

namespace kernscope::core::emulator {

/// One of the two accesses of a race, in terms that hold for any order of the work-items.
struct RaceSide {
  WorkItem who;
  SourceLocation where;
  DeviceAddress address{};
  std::uint64_t barriers = 0;  ///< How many its group had passed, at least.
};

/// The two accesses that each race finding describes.
class RaceSides {
 public:
  /// As in a FaultLog, the lowest `finder`'s first race stands for all.
  void note(const std::array<RaceSide, 2>& sides, Severity severity, WorkItem finder) {
    Pair& pair = pairs_[{sides[0].where, sides[1].where, severity}];
    if (finder < pair.finder) pair = {finder, sides};
  }

  /// The side at the finding's own place comes first. Null if it is no race.
  [[nodiscard]] const std::array<RaceSide, 2>* of(const Finding& finding) const {
    const auto found = pairs_.find({finding.where, finding.partner, finding.severity});
    return finding.kind == FindingKind::DataRace && found != pairs_.end() ? &found->second.sides : nullptr;
  }

 private:
  struct Pair {
    WorkItem finder;
    std::array<RaceSide, 2> sides;
  };

  std::map<std::tuple<SourceLocation, SourceLocation, Severity>, Pair> pairs_;
};

}  // namespace kernscope::core::emulator
