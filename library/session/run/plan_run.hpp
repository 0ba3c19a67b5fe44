#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "library/session/run/bound_plan.hpp"
#include "model/backend/event_log.hpp"
#include "model/findings/suppressions.hpp"
#include "model/report/report.hpp"

namespace kernscope::core {

/// One run of a plan, on a back end that serves nothing else.
class PlanRun {
 public:
  /// Told the index of each launch, and which of its repeats, before that starts.
  using Observer = std::function<void(std::size_t launch, std::uint64_t repeat)>;
  /// Stands in for Backend::launch.
  using LaunchCall = std::function<Outcome(const Launch&)>;

  /// Builds the program and checks every launch's arguments, so that a mistake is found before anything runs.
  /// A log, if given, gets each build, copy and launch.
  PlanRun(const LaunchPlan& plan, std::shared_ptr<Backend> backend, Suppressions suppressions = {},
          EventLog* log = nullptr);

  [[nodiscard]] const LaunchPlan& plan() const { return plan_; }
  /// See Backend::written_bits.
  [[nodiscard]] std::span<const std::byte> written_bits(const PlannedBuffer& buffer) const {
    return backend_->written_bits(handle_of(buffer));
  }
  [[nodiscard]] const DeviceInfo& device() const { return device_; }
  [[nodiscard]] const std::string& build_log() const { return program_.log; }
  /// False if CUDA C++ was built to be checked, so that a GPU may round otherwise.
  [[nodiscard]] bool runs_device_code() const { return program_.is_device_code; }
  [[nodiscard]] const std::string& kernel_name(std::size_t launch) const {
    return launches_.at(launch).launch.kernel;
  }
  [[nodiscard]] BufferHandle handle_of(const PlannedBuffer& buffer) const { return buffers_.at(buffer.name); }
  /// Empty if a buffer is too large for the device.
  [[nodiscard]] const std::vector<BoundLaunch>& launches() const { return launches_; }
  [[nodiscard]] bool silences(const Finding& finding) { return suppressions_.silences(finding); }
  /// The plan's own warnings are errors from now on.
  void set_strict(bool is_strict) { is_strict_ = is_strict; }

  /// It is told of the launches' findings that are not silenced, as soon as each is known, and perhaps again.
  void set_listener(std::function<void(const Finding&)> listener) { listener_ = std::move(listener); }

  // These return false if a limit was broken or a launch hung.
  /// Fills the buffers.
  bool start(Report& report);
  /// Runs one launch, with its repeats.
  bool step(std::size_t launch, Report& report, const Observer& observer = {}, const LaunchCall& call = {});
  /// Starts, and runs all launches.
  bool run(Report& report, const Observer& observer = {});

  /// Adds to the report's findings, or to its silenced ones.
  void add(Finding finding, Report& report) { report.add(std::move(finding), suppressions_, is_strict_); }
  void check_expectations(Report& report);
  [[nodiscard]] Array read(const PlannedBuffer& buffer);
  void write(const PlannedBuffer& buffer, const Bytes& contents);
  /// Nothing can be run or read afterwards.
  void release_buffers() {
    for (const auto& [name, handle] : buffers_) backend_->release(handle);
  }
  /// Writes each buffer as FOLDER/NAME.npy, or none if one would replace an input.
  void save(const std::filesystem::path& folder);

 private:
  void fill(const PlannedBuffer& buffer, const Contents& contents);
  /// Logs a command that began at `start`, and the wait for it.
  void log(Activity activity, const std::string& name, double start, const Outcome& outcome = {});

  std::optional<LaunchPlan> fitted_;
  const LaunchPlan& plan_;
  std::shared_ptr<Backend> backend_;
  Suppressions suppressions_;
  bool is_strict_ = false;
  std::function<void(const Finding&)> listener_;
  EventLog* log_;
  DeviceInfo device_;
  BuiltProgram program_;
  double build_seconds_ = 0;
  std::vector<Finding> oversized_;  ///< If any buffer is too large for the device, none is made.
  std::map<std::string, BufferHandle> buffers_;
  std::vector<BoundLaunch> launches_;
};

}  // namespace kernscope::core
