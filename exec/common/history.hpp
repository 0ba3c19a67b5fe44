#pragma once

// Each piece of memory remembers the accesses of commands that the host has not waited for. A new access is
// compared with them, and then takes the place of those that it follows and makes needless. So the records
// stay as few as the unordered commands, however long the program runs.

#include <span>

#include "emulator/launch/launch_options.hpp"
#include "exec/common/commands.hpp"
#include "exec/common/host_layout.hpp"
#include "exec/common/lifetime.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core::exec {

class HostArea;

struct Record {
  [[nodiscard]] AccessKind kind() const { return site.kind; }

  OffsetSet bytes;
  emulator::TouchSite site;  ///< It has a line only in a kernel.
  emulator::TouchRole role = emulator::TouchRole::Plain;
  bool is_exact = true;
  bool watches_flag = false;     ///< It reads a word that is there for others to change at any time.
  bool concerns_host = true;     ///< The host may not touch these bytes yet.
  bool is_small_upload = false;  ///< It counts as unfinished, but no GPU has been seen to overtake it.
  std::string_view verb;         ///< For a write that is more than that.
  std::shared_ptr<const Command> command;
  Tick tick;
};

/// A range around some offsets.
struct Hull {
  void add(const OffsetSet& offsets) {
    start = std::min(start, offsets.first());
    end = std::max(end, offsets.end());
  }
  [[nodiscard]] bool meets(const OffsetSet& offsets) const {
    return start < offsets.end() && offsets.first() < end;
  }

  std::uint64_t start = UINT64_MAX;
  std::uint64_t end = 0;
};

/// A buffer, an allocation or a variable.
struct TrackedMemory : Immovable {
  ~TrackedMemory();

  emulator::Declaration array;  ///< Without a name for the host's own memory, whose offsets are addresses.
  bool is_heap = false;         ///< See emulator::kWholeHeap.
  std::optional<CallStack> made;
  // If the host uses it in place.
  std::shared_ptr<HostArea> area;
  HostLayout on_host;

  std::vector<Record> records;  ///< The oldest first.
  std::size_t most_records = 0;
  // They spare most accesses a search of the records.
  Hull used;
  Hull written;
  std::uint64_t unused_allocation = 0;  ///< Its number, until a command uses it.
};

struct Access {
  static Access of(TrackedMemory& memory, AccessKind kind, OffsetSet bytes) {
    return {&memory, {std::move(bytes), {.kind = kind}}};
  }

  TrackedMemory* memory;
  Record record;
};

/// Reports the races of all that a command has touched, once it has run.
void record_accesses(Command& command, std::span<Access> accesses);
/// Gives a buffer's memory, or null, and its offset there.
using Locator = std::function<std::pair<TrackedMemory*, std::uint64_t>(emulator::DeviceAddress)>;
/// The same for a launch.
void record_launch(Command& command, emulator::Touches touches, const Locator& locate);
/// For what a launch has touched before it stalls. It is all recorded again at its end.
void record_progress(Command& command, emulator::Touches touches, bool may_signal_host,
                     const Locator& locate);

/// Drops what the host has waited for.
void forget_ended_commands();

/// The host's ordinary memory, which transfers read and write.
TrackedMemory& host_memory();

}  // namespace kernscope::core::exec
