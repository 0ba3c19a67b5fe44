#pragma once

// The second step of race detection; race_prefilter.hpp is the first. Two accesses race if they share a byte,
// one of them writes, they are not both atomic, and neither happens before the other.
//
// So each access is compared with the earlier ones to its word, which access_history.hpp keeps, and
// happens_before.hpp is asked whether they are ordered. Local and global memory have separate orders, since a
// barrier or a fence may cover only one. The launch runs on one thread, which gives all events one clock and
// a racy kernel the same findings, and the same results, on every run.

#include <array>
#include <map>
#include <vector>

#include "emulator/runtime/races/access_history.hpp"
#include "emulator/runtime/races/happens_before.hpp"
#include "emulator/runtime/races/race_text.hpp"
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

  void start_group(const Group& group);
  void end_group(const Group& group);
  void barrier(const Group& group, std::uint32_t site, std::uint32_t flags, Scope scope);
  /// See HappensBefore.
  void arrive(const Group& group, std::uint32_t channel, std::span<const std::uint32_t> items);
  void depart(const Group& group, std::uint32_t channel, std::span<const std::uint32_t> items);
  void fence(const Group& group, std::uint32_t item, std::uint32_t flags, Order order, Scope scope);

  // These come after the access, whose value they read from memory.
  void access(Group& group, std::uint32_t item, std::uint32_t site, AccessKind kind, const Bytespan& bytes);
  void atomic(Group& group, std::uint32_t item, std::uint32_t site, AccessKind kind, const Bytespan& bytes,
              Order order, Scope scope);

  /// Accesses by a copy item belong to the latest copy. Returns its number.
  std::uint64_t begin_copy();
  void complete_copy(std::uint64_t copy) { copy_ends_[copy] = ++clock_; }

 private:
  struct GroupData {
    AccessHistory local;
    LastBarrier last_barrier;
  };

  HappensBefore& order_of(const Object& object) { return orders_[object.space == Space::Local ? 0 : 1]; }
  AccessHistory* history_of(const Group& group, const Object& object);
  bool precedes(HappensBefore& order, const Record& earlier, const Record& later) const;
  void check_word(AccessHistory& history, const Object& object, std::uint64_t word, const Record& access);

  const LaunchState& launch_;
  std::array<HappensBefore, 2> orders_;  ///< For local memory, and for global.
  std::map<const Buffer*, AccessHistory> global_;
  std::vector<GroupData> groups_;         ///< By Group::number.
  std::vector<std::uint64_t> copy_ends_;  ///< UINT64_MAX while in flight.
  std::vector<Race> found_;               ///< The races of the access being checked.
  std::uint64_t clock_ = 1;
};

}  // namespace kernscope::core::emulator
