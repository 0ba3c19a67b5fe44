#pragma once

#include "emulator/debugger/debugger.hpp"
#include "library/session/run/plan_run.hpp"

namespace kernscope::core {

namespace debug = emulator::debug;

/// A launch file under the debugger.
class DebugSession {
 public:
  using Printer = std::function<void(std::string_view)>;

  /// Compiles the program and fills the buffers. The options need a control; `print` gets the kernels'
  /// output.
  DebugSession(LaunchPlan plan, const BackendOptions& options, Suppressions suppressions, Printer print);

  [[nodiscard]] debug::Debugger& debugger() const { return *debugger_; }
  [[nodiscard]] const LaunchPlan& plan() const { return run_.plan(); }
  [[nodiscard]] const std::string& build_log() const { return run_.build_log(); }
  [[nodiscard]] const KernelSignature& kernel_of(std::size_t launch) const {
    return *run_.launches().at(launch).kernel;
  }
  /// About the launch file's arguments.
  [[nodiscard]] const std::vector<Finding>& warnings() const { return report_.findings; }

  /// For when the debugger is at the end.
  std::vector<Finding> check_expectations();
  /// Whether an error has been met, or an expectation has failed.
  [[nodiscard]] bool has_seen_error() const;
  [[nodiscard]] Array read(const PlannedBuffer& buffer) { return run_.read(buffer); }
  /// Writes each buffer as FOLDER/NAME.npy.
  void save(const std::filesystem::path& folder) { run_.save(folder); }

 private:
  LaunchPlan plan_;
  std::shared_ptr<emulator::Emulator> emulator_;
  PlanRun run_;
  Report report_;
  std::unique_ptr<debug::Debugger> debugger_;
  bool has_mismatched_ = false;
};

}  // namespace kernscope::core
