#pragma once

#include <array>
#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/findings/checks.hpp"
#include "model/report/report.hpp"
#include "model/support/files.hpp"
#include "model/support/folders.hpp"
#include "model/support/immovable.hpp"

// How `kernscope exec` talks to the processes that it checks: through the files of a private folder, so that
// what a process has said outlives it.
namespace kernscope::core {

inline constexpr const char* kExecVariable = "KERNSCOPE_EXEC";

/// With nothing chosen, every launch is saved.
struct CaptureSettings {
  std::string folder;  ///< Absolute; empty if nothing is to be saved.
  std::vector<std::string> kernels;
  std::vector<std::uint64_t> launches;
  bool findings = false;
  std::uint64_t most_bytes = 0;
};

struct ExecSettings {
  Checks checks;
  unsigned threads = 0;
  std::optional<double> timeout;  ///< For each launch.
  DeviceLimits limits;            ///< Where there is none, the API's own applies.
  DeviceLimits cuda_limits = kDefaultCudaLimits;
  std::optional<Api> api_without_limits;  ///< The chosen device cannot stand in for it.
  unsigned compute_units = 0;
  bool counts_operations = false;
  std::string build_options;
  std::vector<std::string> suppression_files;
  std::vector<std::string> kernels;  ///< Those to check; empty for all.
  CaptureSettings capture;
  bool replays = false;
  bool debugs = false;
};

/// A launch that is under way. One that is still there at the end has died with its process.
struct RunningLaunch {
  std::atomic<std::uint64_t> number;  ///< 0 if the slot is free.
  std::array<char, 248> kernel;
};

/// In memory that all the processes share.
struct ExecCounters {
  std::atomic<std::uint64_t> launches;
  std::atomic<std::uint64_t> captured_bytes;
  std::atomic<std::uint64_t> bytes_to_replay;
  std::atomic<bool> was_reached;
  std::atomic<bool> replay_is_over;
  std::atomic<bool> has_launch_to_debug;
  int owner = 0;  ///< The process id of `exec`.
  std::array<RunningLaunch, 256> running;
};

struct SavedLaunch {
  enum class Purpose : std::uint8_t { Capture, Replay, Debug };
  Purpose purpose = Purpose::Capture;
  std::uint64_t number = 0;  ///< From 1, across all processes.
  std::string kernel;
  std::string file;
  std::uint64_t bytes = 0;
  std::string obstacle;  ///< Why there is no file.
};

/// What has happened in a process since its last record.
struct ExecRecord {
  Report report;
  std::map<std::string, std::string> sources;  ///< Texts that findings name and no file holds.
  std::vector<SavedLaunch> saved;
  std::vector<std::string> early;  ///< Lines for the findings of a launch that is still running.
};

/// Counts `launch` with the earlier ones of its kernel.
void add_launches(std::vector<LaunchSummary>& totals, LaunchSummary launch);

/// Its functions throw BackendError.
class ExecFolder : Immovable {
 public:
  /// Makes a new one, which goes with this object.
  explicit ExecFolder(const ExecSettings& settings);
  /// Joins another process's.
  explicit ExecFolder(std::filesystem::path path);
  ~ExecFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const ExecSettings& settings() const { return settings_; }
  [[nodiscard]] ExecCounters& counters() const { return *counters_; }

  void append(const ExecRecord& record) const;
  /// The next whole record, if there is one yet.
  std::optional<ExecRecord> next_record();

 private:
  void map_counters();
  [[nodiscard]] Descriptor open(const char* name, int flags) const;

  std::optional<TemporaryFolder> owned_;
  std::filesystem::path path_;
  ExecSettings settings_;
  ExecCounters* counters_ = nullptr;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace kernscope::core
