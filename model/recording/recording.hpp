#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "model/recording/plan_hash.hpp"

// A device's results, kept for where it is absent. docs/ci.md has the file's layout.
namespace kernscope::core {

inline constexpr int kRecordingFormat = 1;

struct RecordedLaunch {
  std::string kernel;
  std::optional<Size3> local_size;
  double run_seconds = 0;
  std::map<std::string, std::string> changed;  ///< The compressed contents of each buffer that it changed.
};

/// One launch file on one device.
struct RecordedRun {
  std::string file;  ///< Its name, without folders.
  std::string device;
  std::string driver;
  PlanHash hash;
  std::vector<RecordedLaunch> launches;
  std::map<std::string, ArrayType> types;  ///< Of the changed buffers. A file may leave them out.

  /// Throws InputError if the stored contents do not have the buffer's size.
  [[nodiscard]] Array after(std::size_t launch, const PlannedBuffer& buffer) const;
  /// Of a changed buffer; plain bytes if the file does not say.
  [[nodiscard]] ArrayType type_of(const std::string& buffer) const;
};

struct Recording {
  std::filesystem::path path;
  std::vector<RecordedRun> runs;

  /// Throws InputError, with what has changed, unless a run has the plan's hash.
  [[nodiscard]] const RecordedRun& run_of(const LaunchPlan& plan) const;
};

/// What a buffer holds before the first launch. A variable without contents counts as zeros too.
Array initial_contents(const PlannedBuffer& buffer);
std::string compressed(const Bytes& bytes);

/// Throws InputError for a file that is damaged, of a newer format, or no recording.
Recording read_recording(const std::filesystem::path& path);
/// Throws InputError if writing there would destroy a file that is no recording.
void check_replaceable(const std::filesystem::path& path);
void write_recording(const Recording& recording);

}  // namespace kernscope::core
