#pragma once

#include <optional>

#include "library/session/run/plan_run.hpp"
#include "model/recording/recording.hpp"

namespace kernscope::core {

/// Does what PlanRun::run does, and keeps what each launch changed. Gives nothing if the run did not
/// complete.
std::optional<RecordedRun> record(PlanRun& run, Report& report, const PlanRun::Observer& observer = {});

}  // namespace kernscope::core
