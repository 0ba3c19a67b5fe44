#include "library/session/run/record.hpp"

namespace kernscope::core {

std::optional<RecordedRun> record(PlanRun& run, Report& report, const PlanRun::Observer& observer) {
  const LaunchPlan& plan = run.plan();
  if (!run.start(report)) return std::nullopt;
  RecordedRun recorded{plan.file.filename(), run.device().description, run.device().driver, hash_of(plan)};
  std::map<std::string, std::string> last_hashes;
  for (const PlannedBuffer& buffer : plan.buffers)
    last_hashes[buffer.name] = hash_of(initial_contents(buffer).data);
  for (std::size_t index = 0; index < plan.launches.size(); ++index) {
    if (!run.step(index, report, observer)) return std::nullopt;
    const LaunchSummary& summary = report.launches.back();
    RecordedLaunch launch{summary.kernel, summary.geometry.local, summary.run_seconds};
    for (const PlannedBuffer& buffer : plan.buffers) {
      const Bytes contents = run.read(buffer).data;
      const std::string hash = hash_of(contents);
      if (std::exchange(last_hashes[buffer.name], hash) == hash) continue;
      launch.changed[buffer.name] = compressed(contents);
      recorded.types[buffer.name] = buffer.type;
    }
    recorded.launches.push_back(std::move(launch));
  }
  return recorded;
}

}  // namespace kernscope::core
