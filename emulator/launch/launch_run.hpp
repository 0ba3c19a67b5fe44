#pragma once

#include <memory>
#include <span>

#include "emulator/launch/launch_options.hpp"
#include "emulator/launch/program.hpp"
#include "emulator/runtime/memory/device_heap.hpp"
#include "emulator/runtime/scheduler/scheduler.hpp"

namespace kernscope::core::emulator {

/// A launch that has been checked against the limits.
struct ReadyLaunch {
  /// Null if the argument is no buffer.
  [[nodiscard]] Buffer* buffer_in(const Argument& argument) const;
  [[nodiscard]] Buffer* buffer_behind(const ObjectInfo& object) const;
  [[nodiscard]] Size3 local_size() const { return launch.geometry.local.value_or(Size3{1, 1, 1}); }

  Program& program;
  const KernelSignature& kernel;
  Launch launch;  ///< With its local size, unless it is refused.
  LaunchState::BufferFinder buffer_of;
  std::vector<std::string> broken_limits;
};

/// One launch, which may be compiled and run more than once.
class LaunchRun {
 public:
  LaunchRun(const ReadyLaunch& ready, const LaunchOptions& how, const BackendOptions& options,
            const DeviceMemory& memory, DeviceHeap& heap)
      : ready(ready), how(how), options(options), memory(memory), heap(heap) {}

  const CompiledKernel& compile(const Specialisation& specialisation);
  /// Throws LimitExceeded.
  [[nodiscard]] std::unique_ptr<LaunchState> lay_out(const CompiledKernel& compiled,
                                                     RunControl& control) const;
  /// Passes findings to the launch's `on_early_finding`; empty if it has none.
  [[nodiscard]] Interlude interlude() const;

  /// Those that the kernel names, and unless it finds the others late, all that it can reach.
  [[nodiscard]] std::vector<UsedBuffer> used_buffers(const KernelLayout& layout) const {
    return buffers(layout, !finds_buffers_late(layout));
  }
  [[nodiscard]] std::vector<UsedBuffer> reachable_buffers(const KernelLayout& layout) const {
    return buffers(layout, true);
  }
  /// For what the kernel may do to it.
  void prepare(Buffer& buffer, const Usage& usage, const KernelLayout& layout) const;
  [[nodiscard]] Expected expects_others(const KernelLayout& layout) const;
  /// After it has run.
  Touches take_touches(const KernelLayout& layout);
  /// Puts what has been compiled for it in the cache.
  void save_code() const;

  const ReadyLaunch& ready;
  const LaunchOptions& how;
  const BackendOptions& options;
  const DeviceMemory& memory;
  DeviceHeap& heap;
  bool wants_settled_code = false;
  RacePrefilter* prefilter = nullptr;  ///< If it is to watch the buffers that are found late.

 private:
  [[nodiscard]] bool finds_buffers_late(const KernelLayout& layout) const;
  [[nodiscard]] std::vector<UsedBuffer> buffers(const KernelLayout& layout, bool with_unnamed) const;

  [[nodiscard]] bool may_await_others(const KernelLayout& layout) const;
  [[nodiscard]] Touches with_facts(std::vector<Touch> touches, const KernelLayout& layout) const;
  [[nodiscard]] bool may_signal_host(const KernelLayout& layout) const;
  /// Those made while it was put aside. Otherwise it would leave its marks there for another launch to read.
  void meet_new_buffers(const KernelLayout& layout) const;
  bool stall(const KernelLayout& layout, const std::function<bool()>& is_stuck) const;

  std::vector<const CompiledKernel*> builds_;
  Marking marking_ = Marking::Off;
  mutable TouchReader touch_reader_;
  mutable std::vector<Touch> touches_;
  mutable std::vector<const Buffer*> blank_;               ///< Before the launch.
  mutable std::optional<std::uint64_t> touched_at_stall_;  ///< In bytes.
  mutable std::size_t ids_met_ = memory.ids_used();
};

}  // namespace kernscope::core::emulator
