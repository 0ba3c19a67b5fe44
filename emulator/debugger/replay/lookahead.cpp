#include "emulator/debugger/replay/lookahead.hpp"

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

Lookahead refusal(std::vector<Finding> findings) {
  return {.is_conclusive = true, .findings = std::move(findings), .is_refused = true};
}

}  // namespace

Lookahead look_ahead(const Engine& engine, const ReadyLaunch& launch, std::optional<double> seconds) {
  if (!launch.refusal.empty()) return refusal(launch.refusal);
  Lookahead lookahead;
  const TimeLimit limit(engine.control, seconds);
  Outcome outcome;
  try {
    outcome = run(engine, launch, std::nullopt, &lookahead.races);
  } catch (const LimitExceeded& broken) {
    return refusal(refused_launch(launch.kernel->name, {broken.what()}, broken.where()).findings);
  }
  if (engine.control.cancel != CancelReason::None) {
    // Time that went into compiling does not count, and will not be needed again.
    return {.time_limit = outcome.run_seconds};
  }
  lookahead.is_conclusive = true;
  lookahead.seconds = outcome.run_seconds;
  lookahead.findings = std::move(outcome.findings);
  lookahead.output = std::move(outcome.output);
  lookahead.deadlocks = !outcome.completed;
  lookahead.is_order_free =
      !engine.launcher.depends_on_order && std::ranges::none_of(lookahead.findings, spoils_order);
  for (const auto& [buffer, usage] : engine.launcher.buffers_used) {
    if (lookahead.is_order_free) lookahead.usage[buffer->object.address] = usage;
  }
  return lookahead;
}

Outcome run_quickly(const Engine& engine, const ReadyLaunch& launch, GroupRange groups) {
  Outcome outcome = run(engine, launch, groups, nullptr);
  // A cancellation can also keep the race pre-filter from undoing what it had begun.
  outcome.completed &= engine.control.cancel == CancelReason::None;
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
