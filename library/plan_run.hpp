#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "model/launch_plan.hpp"
#include "model/report.hpp"
#include "model/suppressions.hpp"

namespace kernscope {

/// One run of a plan, on a back end of its own.
class PlanRun {
 public:
  /// Told the index of each launch, and which of its repeats, before that starts.
  using Observer = std::function<void(std::size_t launch, std::uint64_t repeat)>;

  /// Builds the program and checks every launch's arguments, so that a mistake is found before anything runs.
  PlanRun(const LaunchPlan& plan, std::unique_ptr<Backend> backend, Suppressions suppressions = {});

  [[nodiscard]] const LaunchPlan& plan() const { return plan_; }
  [[nodiscard]] const std::string& device_name() const { return device_name_; }
  [[nodiscard]] const std::string& build_log() const { return program_.log; }
  [[nodiscard]] const std::string& kernel_name(std::size_t launch) const {
    return launches_.at(launch).kernel;
  }

  /// Fills the buffers and runs the launches. Returns false if one of them hung or broke a limit.
  bool run(Report& report, const Observer& observer = {});

  /// Adds to the report's findings, or to its silenced ones.
  void add(Finding finding, Report& report);
  void check_expectations(Report& report);
  [[nodiscard]] Array read(const PlannedBuffer& buffer);
  /// Writes each buffer as FOLDER/NAME.npy.
  void save(const std::filesystem::path& folder);

 private:
  void build();
  void fill(const PlannedBuffer& buffer, const Contents& contents);
  bool run_launch(std::size_t index, Report& report, const Observer& observer);

  const LaunchPlan& plan_;
  std::unique_ptr<Backend> backend_;
  Suppressions suppressions_;
  std::string device_name_;
  QueueHandle queue_;
  BuiltProgram program_;
  double build_seconds_ = 0;
  std::map<std::string, BufferHandle> buffers_;
  std::vector<Launch> launches_;
  std::vector<Finding> warnings_;
};

}  // namespace kernscope
