#pragma once

#include "emulator/launch/launch_run.hpp"
#include "emulator/runtime/races/race_prefilter.hpp"

namespace kernscope::core::emulator {

/// Compiles a launch for its checks, prepares their state, and runs it.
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

  [[nodiscard]] CompileClock& compile_clock() const { return options_.control->compiling; }

 private:
  [[nodiscard]] Specialisation specialise(const ReadyLaunch& ready, const LaunchOptions& how,
                                          Stepping stepping) const;
  void choose_lanes(Specialisation& specialisation) const;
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
