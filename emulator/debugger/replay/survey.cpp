#include "emulator/debugger/replay/survey.hpp"

#include <algorithm>

#include <llvm/ADT/ScopeExit.h>
#include "model/backend/launch_needs.hpp"
#include "model/backend/time_limit.hpp"

namespace kernscope::core::emulator::debug {
namespace {

/// After these, what has run and what it has seen depend on the order.
bool spoils_order(const Finding& finding) {
  switch (finding.kind) {
    case FindingKind::DataRace: return finding.severity == Severity::Error;
    case FindingKind::Trap:
    case FindingKind::BarrierDivergence:
    case FindingKind::CollectiveMisuse:
    case FindingKind::Hang: return true;
    default: return false;
  }
}

Outcome run(const Engine& engine, const ReadyLaunch& launch, std::optional<GroupRange> groups,
            RaceSides* races) {
  engine.launcher.only_groups = groups;
  engine.launcher.race_sides = races;
  return engine.launcher.run(engine.program, *launch.kernel, launch.launch, engine.buffer_of);
}

Survey refusal(std::vector<Finding> findings) {
  return {.is_conclusive = true, .findings = std::move(findings), .is_refused = true};
}

}  // namespace

Survey take_survey(const Engine& engine, const ReadyLaunch& launch, std::optional<double> seconds) {
  if (!launch.refusal.empty()) return refusal(launch.refusal);
  Survey survey;
  const TimeLimit limit(engine.control, seconds);
  Outcome outcome;
  try {
    outcome = run(engine, launch, std::nullopt, &survey.races);
  } catch (const LimitExceeded& broken) {
    return refusal(refused_launch(launch.kernel->name, {broken.what()}, broken.where()).findings);
  }
  if (engine.control.stop != StopReason::None) {
    // Time that went into compiling does not count, and will not be needed again.
    return {.patience = outcome.run_seconds};
  }
  survey.is_conclusive = true;
  survey.seconds = outcome.run_seconds;
  survey.findings = std::move(outcome.findings);
  survey.output = std::move(outcome.output);
  survey.deadlocks = !outcome.completed;
  survey.is_order_free =
      !engine.launcher.depends_on_order && std::ranges::none_of(survey.findings, spoils_order);
  for (const auto& [buffer, usage] : engine.launcher.buffers_used) {
    if (survey.is_order_free) survey.usage[buffer->object.address] = usage;
  }
  return survey;
}

Outcome run_quickly(const Engine& engine, const ReadyLaunch& launch, GroupRange groups) {
  Outcome outcome = run(engine, launch, groups, nullptr);
  // A stop can also keep the race screen from undoing what it had begun.
  outcome.completed &= engine.control.stop == StopReason::None;
  return outcome;
}

std::optional<WritingGroups> trace_groups(const Engine& engine, const ReadyLaunch& launch, GroupRange groups,
                                          std::uint64_t address, std::uint64_t size) {
  Buffer& buffer = *engine.memory.find(address);
  const std::uint64_t start = address - buffer.object.address;
  const WriteTrace& trace = buffer.trace.emplace(WriteTrace{.start = start, .end = start + size});
  engine.launcher.experiment = {{.traces_writes = true}};
  const llvm::scope_exit end_experiment([&] {
    engine.launcher.experiment.reset();
    buffer.trace.reset();
  });
  if (!run_quickly(engine, launch, groups).completed) return std::nullopt;
  return WritingGroups{groups.first, trace.groups};
}

}  // namespace kernscope::core::emulator::debug
