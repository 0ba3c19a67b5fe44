#pragma once

#include <map>
#include <memory>

#include "emulator/debugger/replay/engine.hpp"

namespace kernscope::core::emulator::debug {

/// Copies of all global memory. They share the buffers that have not changed between them.
class Checkpoints {
 public:
  struct BufferCopy {
    Pages data;
    Definedness definedness;
    bool is_on_heap = false;
  };

  struct Snapshot {
    std::map<DeviceAddress, std::shared_ptr<const BufferCopy>> buffers;
    std::size_t ids_used = 0;
  };

  explicit Checkpoints(const Engine& engine) : memory_(engine.memory), heap_(engine.launcher.heap()) {}

  Snapshot capture();
  void restore(const Snapshot& snapshot);

  /// Captures the present as the start of that run, unless it has one. Older ones are thinned out, but the
  /// first stays.
  void keep(RunId run);
  void drop_after(RunId run) { kept_.erase(kept_.upper_bound(run), kept_.end()); }
  /// The latest at or before the run's start.
  [[nodiscard]] const std::pair<const RunId, Snapshot>& nearest(RunId run) const {
    return *std::prev(kept_.upper_bound(run));
  }

 private:
  [[nodiscard]] bool is_over_budget() const;

  DeviceMemory& memory_;
  DeviceHeap& heap_;
  Snapshot latest_;
  std::map<RunId, Snapshot> kept_;
};

}  // namespace kernscope::core::emulator::debug
