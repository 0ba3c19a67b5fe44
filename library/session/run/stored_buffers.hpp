#pragma once

#include <functional>

#include "library/session/run/plan_run.hpp"
#include "model/recording/recording.hpp"
#include "model/view/buffer_contents.hpp"

namespace kernscope::core {

/// Buffers as they stand at one moment, wherever they come from.
struct StoredBuffers {
  std::vector<std::string> names;
  std::function<BufferContents(const std::string& name)> read;  ///< Takes one of the names.
};

// These refer to their arguments.
/// Only the emulator knows what has never been written.
StoredBuffers buffers_of(PlanRun& run);
/// After that many launches.
StoredBuffers buffers_of(const RecordedRun& run, const LaunchPlan& plan, std::size_t launches);
/// Without its launch file, a recording has only those that have been changed by then.
StoredBuffers buffers_of(const RecordedRun& run, std::size_t launches);

/// The run's launch file, if it lies unchanged in the working folder, the recording's or the one above that.
std::optional<LaunchPlan> find_plan(const Recording& recording, const RecordedRun& run);

}  // namespace kernscope::core
