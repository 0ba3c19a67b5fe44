#include "library/session/inspection/timeline.hpp"

#include "library/session/run/backends.hpp"
#include "library/session/run/plan_run.hpp"

namespace kernscope::core {

std::vector<TimeSpan> record_timeline(const LaunchPlan& plan, const std::string& backend,
                                      RunControl& control) {
  EventLog log;
  PlanRun run(plan, open_backend(backend, {.control = &control}), {}, &log);
  if (Report report; !run.run(report)) throw BackendError(report.findings.back().message);
  for (const PlannedBuffer& buffer : plan.buffers) std::ignore = run.read(buffer);
  return log.spans();
}

}  // namespace kernscope::core
