#include "emulator/debugger/replay/lookahead.hpp"

#include <llvm/ADT/ScopeExit.h>

#include <algorithm>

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

Outcome run_groups_only(const Engine& engine, const ReadyLaunch& launch, const LaunchOptions& how) {
  Outcome outcome = engine.launcher.run(launch, how);
  // A cancellation can also keep the race pre-filter from undoing what it had begun.
  outcome.completed &= engine.control.cancel == CancelReason::None;
  return outcome;
}

}  // namespace

Lookahead look_ahead(const Engine& engine, const ReadyLaunch& launch, std::optional<double> seconds) {
  Lookahead lookahead{.is_conclusive = true};
  const TimeLimit limit(engine.control, seconds);
  LaunchResult result = engine.launcher.run(launch, {.race_sides = &lookahead.races});
  lookahead.findings = std::move(result.findings);
  lookahead.is_refused = result.is_refused;
  if (result.is_refused) return lookahead;
  // Time that went into compiling does not count, and will not be needed again.
  if (engine.control.cancel != CancelReason::None) return {.time_limit = result.run_seconds};

  lookahead.seconds = result.run_seconds;
  lookahead.output = std::move(result.output);
  lookahead.deadlocks = !result.completed;
  lookahead.is_order_free =
      !result.depends_on_order && std::ranges::none_of(lookahead.findings, spoils_order);
  if (lookahead.is_order_free) lookahead.usage = std::move(result.usage);
  return lookahead;
}

Outcome run_quickly(const Engine& engine, const ReadyLaunch& launch, GroupRange groups) {
  return run_groups_only(engine, launch, {.only_groups = groups});
}

std::optional<WritingGroups> trace_groups(const Engine& engine, const ReadyLaunch& launch, GroupRange groups,
                                          DeviceAddress address, std::uint64_t size) {
  Buffer* buffer = engine.memory.find(address);
  invariant(buffer != nullptr, "only a buffer's writes are traced");
  const std::uint64_t start = address - buffer->object.address;
  const WriteTrace& trace = buffer->trace.emplace(WriteTrace{.start = start, .end = start + size});
  const llvm::scope_exit end_trace([&] { buffer->trace.reset(); });
  const LaunchOptions traced{.experiment = Experiment{{.traces_writes = true}}, .only_groups = groups};
  if (!run_groups_only(engine, launch, traced).completed) return std::nullopt;
  return WritingGroups{groups.first, trace.groups};
}

}  // namespace kernscope::core::emulator::debug
