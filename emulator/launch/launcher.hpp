#pragma once

#include <optional>

#include "emulator/launch/launch_options.hpp"
#include "emulator/launch/program.hpp"
#include "emulator/runtime/memory/device_heap.hpp"
#include "emulator/runtime/races/race_prefilter.hpp"
#include "emulator/runtime/scheduler/thread_pool.hpp"

namespace kernscope::core::emulator {

/// A launch that has been checked against the limits.
struct ReadyLaunch {
  Program& program;
  const KernelSignature& kernel;
  Launch launch;  ///< With its local size, unless it is refused.
  LaunchState::BufferFinder buffer_of;
  std::vector<std::string> broken_limits;
};

/// Compiles a launch for its checks, prepares their state, and runs it: twice, if the race pre-filter is
/// suspicious.
class Launcher {
 public:
  Launcher(const BackendOptions& options, DeviceMemory& memory);

  [[nodiscard]] unsigned threads() const { return pool_.size(); }
  [[nodiscard]] DeviceHeap& heap() { return heap_; }

  LaunchResult run(const ReadyLaunch& ready, const LaunchOptions& how);

  // These throw LimitExceeded.
  /// Leaves the buffers alone, so a launch may be under way.
  const CompiledKernel& compile_for_stepping(const ReadyLaunch& ready, Stepping stepping) const;
  /// Also lays the launch out, for the caller to run.
  std::unique_ptr<LaunchState> prepare_stepping(const ReadyLaunch& ready, Stepping stepping);

 private:
  [[nodiscard]] Specialisation specialise(const ReadyLaunch& ready, const LaunchOptions& how,
                                          Stepping stepping) const;
  void choose_effort(const ReadyLaunch& ready, Specialisation& specialisation) const;
  [[nodiscard]] std::vector<UsedBuffer> used_buffers(const ReadyLaunch& ready,
                                                     const KernelLayout& layout) const;
  std::unique_ptr<LaunchState> lay_out(const ReadyLaunch& ready, const CompiledKernel& compiled,
                                       RunControl& control);
  /// Returns nothing, having undone the launch's writes, if the pre-filter suspects a race.
  std::optional<Outcome> attempt(const ReadyLaunch& ready, const LaunchOptions& how,
                                 const CompiledKernel& compiled, std::span<const UsedBuffer> buffers);
  LaunchResult run_within_limits(const ReadyLaunch& ready, const LaunchOptions& how);

  BackendOptions options_;
  const DeviceMemory& memory_;
  DeviceHeap heap_;
  RunControl own_control_;
  RunControl never_cancelled_;  ///< A stepped work-item stops between statements, not inside one.
  ThreadPool pool_;
  ThreadPool one_thread_{1};
  RacePrefilter prefilter_;
};

}  // namespace kernscope::core::emulator
