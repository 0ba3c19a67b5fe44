#pragma once

#include <optional>

#include "emulator/checks/race_screen.hpp"
#include "emulator/emulator.hpp"
#include "emulator/program.hpp"
#include "emulator/runtime/device_heap.hpp"
#include "emulator/runtime/thread_pool.hpp"

namespace kernscope::emulator {

/// Compiles a launch for its checks, prepares their state, and runs it: twice, if the race screen is
/// suspicious.
class Launcher {
 public:
  Launcher(const BackendOptions& options, DeviceMemory& memory);

  [[nodiscard]] unsigned threads() const { return pool_.size(); }

  /// The launch has valid arguments and a valid local size. Throws LimitExceeded.
  Outcome run(Program& program, const KernelSignature& kernel, const Launch& launch,
              const LaunchState::BufferFinder& buffer_of);

  std::optional<Experiment> experiment;
  std::vector<Freedom> freedoms;  ///< Of the last kernel that ran.

 private:
  struct Request {
    Program& program;
    const KernelSignature& kernel;
    const Launch& launch;
    const LaunchState::BufferFinder& buffer_of;
    double compile_seconds = 0;
  };

  [[nodiscard]] Specialisation specialise(const Request& request) const;
  [[nodiscard]] std::vector<UsedBuffer> used_buffers(const Request& request,
                                                     const KernelLayout& layout) const;
  /// Returns nothing, having undone the launch's writes, if the screen suspects a race.
  std::optional<Outcome> attempt(Request& request, const Specialisation& specialisation);

  BackendOptions options_;
  const DeviceMemory& memory_;
  DeviceHeap heap_;
  RunControl own_control_;
  ThreadPool pool_;
  ThreadPool one_thread_{1};
  RaceScreen screen_;
};

}  // namespace kernscope::emulator
