#pragma once

#include <cstdint>
#include <vector>

#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {

/// The cp.async copies of a block's threads. Their data moves at once, but to the race checks they are in
/// flight until their thread has waited for them.
class ThreadCopies {
 public:
  void reset();

  void begin(Group& group, std::uint32_t item, std::uint32_t site, const Bytespan& bytes);
  void commit(std::uint32_t item);
  /// Completes all but the thread's latest `batches_left` committed batches.
  void await(Group& group, std::uint32_t item, std::uint64_t batches_left);
  /// After a barrier, which does not order them.
  void stay_in_flight(Group& group) const;

 private:
  struct Touch {
    Bytespan bytes;
    std::uint32_t site;
    AccessKind kind;
    std::uint64_t batch;
    std::uint64_t number;  ///< The exact detector's.
  };

  struct Thread {
    std::vector<Touch> touches;
    std::uint64_t committed = 0;
  };

  static void prefilter(Group& group, std::uint32_t item, const Touch& touch);

  std::vector<Thread> threads_;  ///< Empty until one copies.
};

}  // namespace kernscope::core::emulator
