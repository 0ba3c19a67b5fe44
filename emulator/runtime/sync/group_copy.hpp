#pragma once

#include <cstdint>
#include <vector>

#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {

struct CopyRequest {
  struct Side {
    DeviceAddress address;
    std::uint64_t stride;  ///< In elements.
  };
  std::uint32_t site;
  Side destination;
  Side source;
  std::uint64_t elements;
  std::uint64_t element_size;
  std::uint64_t unpadded_size;
};

/// An asynchronous copy. Its data moves at once, with the checks of any other access, but to the race checks
/// it is in flight until its wait.
class GroupCopy {
 public:
  /// `slot` tells it from the group's other copies in flight.
  GroupCopy(Group& group, const CopyRequest& copy, std::uint32_t slot);

  [[nodiscard]] std::uint32_t site() const { return site_; }
  [[nodiscard]] std::uint32_t slot() const { return slot_; }

  /// After a barrier, which does not order it.
  void stay_in_flight(Group& group) const;
  void complete(Group& group) const;

 private:
  struct Touch {
    Bytespan bytes;
    AccessKind kind;
  };

  void copy_run(Group& group, const CopyRequest& request, const Bytespan& to, const Bytespan& from);
  void prefilter(Group& group, const Touch& touch) const;

  std::uint32_t site_;
  std::uint32_t slot_;
  std::uint64_t number_ = 0;    ///< The exact detector's.
  std::vector<Touch> touches_;  ///< For the pre-filter.
};

}  // namespace kernscope::core::emulator
