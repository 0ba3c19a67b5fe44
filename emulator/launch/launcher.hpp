#pragma once

#include <optional>

#include "emulator/emulator.hpp"
#include "emulator/launch/program.hpp"
#include "emulator/runtime/memory/device_heap.hpp"
#include "emulator/runtime/races/race_prefilter.hpp"
#include "emulator/runtime/scheduler/thread_pool.hpp"

namespace kernscope::core::emulator {

/// A launch that has been checked against the limits.
struct ReadyLaunch {
  const KernelSignature* kernel = nullptr;
  Launch launch;  ///< With its local size.
  std::vector<Finding> refusal;
};

/// Compiles a launch for its checks, prepares their state, and runs it: twice, if the race pre-filter is
/// suspicious.
class Launcher {
 public:
  Launcher(const BackendOptions& options, DeviceMemory& memory);

  [[nodiscard]] unsigned threads() const { return pool_.size(); }
  void check_races(bool wanted) { options_.checks.races = wanted; }

  /// The launch has valid arguments and a valid local size. Throws LimitExceeded.
  Outcome run(Program& program, const KernelSignature& kernel, const Launch& launch,
              const LaunchState::BufferFinder& buffer_of);

  // These throw LimitExceeded.
  /// Leaves the buffers alone, so a launch may be under way.
  const CompiledKernel& compile_for_stepping(Program& program, const KernelSignature& kernel,
                                             const Launch& launch, const LaunchState::BufferFinder& buffer_of,
                                             Stepping stepping);
  /// Also lays the launch out, for the caller to run.
  std::unique_ptr<LaunchState> prepare_stepping(Program& program, const KernelSignature& kernel,
                                                const Launch& launch,
                                                const LaunchState::BufferFinder& buffer_of,
                                                Stepping stepping);

  [[nodiscard]] DeviceHeap& heap() { return heap_; }

  std::optional<Experiment> experiment;
  std::optional<GroupRange> only_groups;
  RaceSides* race_sides = nullptr;
  // Of the last kernel that ran.
  std::vector<UnspecifiedOp> unspecified_ops;
  bool depends_on_order = false;
  bool uses_heap = false;
  std::vector<UsedBuffer> buffers_used;

 private:
  struct Request {
    Program& program;
    const KernelSignature& kernel;
    const Launch& launch;
    const LaunchState::BufferFinder& buffer_of;
    double compile_seconds = 0;
  };

  [[nodiscard]] Specialisation specialise(const Request& request, Stepping stepping = Stepping::Off) const;
  void choose_effort(const Request& request, Specialisation& specialisation) const;
  [[nodiscard]] std::vector<UsedBuffer> used_buffers(const Request& request,
                                                     const KernelLayout& layout) const;
  /// Returns nothing, having undone the launch's writes, if the pre-filter suspects a race.
  std::optional<Outcome> attempt(Request& request, const Specialisation& specialisation);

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
