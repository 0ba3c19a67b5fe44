#pragma once

#include <cstdint>
#include <vector>

#include "emulator/runtime/sync/group_copy.hpp"

namespace kernscope::core::emulator {

/// Carries out a reduction, scan or broadcast among these work-items, which all stand at `suspension`.
void exchange_values(Group& group, const Suspension& suspension, std::uint32_t first_item,
                     std::uint32_t end_item);

/// Carries out the calls that a group makes together. The operands of each:
///
///   Copy           destination, source, elements, destination stride, source stride, element size, event,
///                  element size without padding
///   Wait           event
///   Reduce, scans  value, Scalar, Combiner
///   Broadcast      value, x, y, z
class GroupCollectives {
 public:
  void reset() {
    pending_.clear();
    last_event_ = 0;
  }

  /// All work-items of the group stand at `suspension`.
  void perform(Group& group, const Suspension& suspension);

  void pass_barrier(Group& group) const {
    for (const PendingCopy& pending : pending_) pending.copy.stay_in_flight(group);
  }

  /// All work-items of the group have returned.
  void check_all_awaited(Group& group) const;

 private:
  struct PendingCopy {
    std::uint64_t event;
    GroupCopy copy;
  };

  void copy(Group& group, std::uint32_t site);
  void wait(Group& group, std::uint32_t site);
  void check_event(Group& group, std::uint32_t site, std::uint64_t event) const;

  std::vector<PendingCopy> pending_;
  std::uint64_t last_event_ = 0;
};

}  // namespace kernscope::core::emulator
