#include "library/session/debug/debug_session.hpp"

#include <algorithm>

namespace kernscope::core {

DebugSession::DebugSession(LaunchPlan plan, const BackendOptions& options, Suppressions suppressions,
                           Printer print)
    : plan_(std::move(plan)),
      emulator_(std::make_shared<emulator::Emulator>(options, emulator::Emulator::Use::Debugging)),
      run_(plan_, emulator_, std::move(suppressions)) {
  run_.set_strict(options.checks.strict);
  if (!run_.start(report_)) {
    const Finding& oversized = (report_.findings.empty() ? report_.silenced : report_.findings).front();
    throw InputError(oversized.where, oversized.message);
  }
  debug::DebugPlan debugged{.is_silenced = [this](const Finding& finding) { return run_.silences(finding); },
                            .print = std::move(print)};
  for (const BoundLaunch& bound : run_.launches()) {
    const PlannedLaunch& planned = plan_.launches[debugged.launches.size()];
    debugged.launches.push_back({bound.launch, planned.repeat, planned.where});
  }
  for (const PlannedBuffer& buffer : plan_.buffers)
    debugged.buffers.push_back({buffer, run_.handle_of(buffer)});
  debugger_ = std::make_unique<debug::Debugger>(*emulator_, std::move(debugged));
}

std::vector<Finding> DebugSession::check_expectations() {
  Report report;
  run_.check_expectations(report);
  has_mismatched_ |= !report.findings.empty();
  return std::move(report.findings);
}

bool DebugSession::has_seen_error() const {
  return has_mismatched_ || report_.count(Severity::Error) != 0 ||
         std::ranges::count(debugger_->findings(), Severity::Error, &Finding::severity) != 0;
}

}  // namespace kernscope::core
