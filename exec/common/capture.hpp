#pragma once

#include "emulator/emulator.hpp"
#include "exec/common/program_launch.hpp"
#include "model/plan/launch_plan.hpp"
#include "model/report/exec_folder.hpp"

namespace kernscope::core::exec {

/// Saves one launch with its inputs, for each purpose that `exec` has. It is made before the launch runs.
class Capture {
 public:
  Capture(const ExecFolder& folder, Emulator& emulator, const ProgramLaunch& launch, std::uint64_t number,
          bool is_checked);

  /// After a launch that has brought a new finding.
  void save_for(Severity severity);
  /// What has been saved, or could not be, since the last call.
  std::vector<SavedLaunch> take_saved() { return std::move(saved_); }

 private:
  [[nodiscard]] bool is_chosen() const;
  void read_inputs(Emulator& emulator, const ProgramLaunch& launch);
  void add_buffer(Emulator& emulator, BufferHandle handle, PlannedBuffer buffer);
  void capture();
  void pass_on_for_replay();
  void save(SavedLaunch::Purpose purpose, const std::filesystem::path& folder, std::string obstacle = "");

  const ExecFolder& folder_;
  const CaptureSettings& settings_;
  std::uint64_t number_;
  std::string kernel_;
  bool is_captured_ = false;
  LaunchPlan plan_;
  std::uint64_t bytes_ = 0;
  std::string obstacle_;  ///< Why no other run could start from these inputs.
  std::vector<SavedLaunch> saved_;
};

}  // namespace kernscope::core::exec
