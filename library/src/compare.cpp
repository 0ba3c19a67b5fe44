#include "kernscope/v1/compare.hpp"

#include <fmt/format.h>

#include "library/session/diff/diff.hpp"
#include "library/session/run/backends.hpp"
#include "library/session/run/mismatch.hpp"
#include "library/src/snapshot.hpp"
#include "model/backend/time_limit.hpp"
#include "model/support/mapped.hpp"

namespace kernscope::v1 {
namespace {

std::optional<core::Tolerance> to_model(const std::optional<Tolerance>& tolerance) {
  if (!tolerance) return std::nullopt;
  if (!(tolerance->abs >= 0) || !(tolerance->rel >= 0)) throw InputError("a tolerance must be 0 or more");
  return core::Tolerance{tolerance->abs, tolerance->rel, tolerance->ulp};
}

core::Array on_host(const AnyArray& array) {
  core::Array copy{detail::to_model(array.type(), array.shape()), Bytes(state_of(array)->bytes())};
  detail::download(array, copy.data, {}, detail::Waiting::Yes);
  return copy;
}

/// Null if it did not finish, which the report then explains.
std::unique_ptr<PlanRun> run_to_end(const LaunchPlan& plan, const RunSetup& setup, Suppressions suppressions,
                                    Report& report) {
  const TimeLimit limit(*setup.options.control, setup.timeout);
  auto result =
      std::make_unique<PlanRun>(plan, open_backend(setup.backend, setup.options), std::move(suppressions));
  return result->run(report) ? std::move(result) : nullptr;
}

}  // namespace

std::vector<Finding> compare(const Kernel& kernel, const std::string& device,
                             const std::optional<Tolerance>& tolerance) {
  const detail::Engine& engine = *state_of(kernel)->backend->engine;
  const LaunchPlan plan = detail::snapshot(*state_of(kernel));
  Suppressions suppressions = engine.suppressions;
  suppressions.add_source(plan.source.path.string(), plan.source.text);
  RunControl control;
  const RunSetup emulated{"emulator", engine.model_options(control), engine.options.timeout};
  RunSetup real{device, emulated.options, emulated.timeout};
  real.options.wants_device_code = true;
  const DiffOptions options{.first = emulated, .tolerance = to_model(tolerance), .tolerance_from = "caller"};

  Report report;
  detail::translating([&] {
    std::unique_ptr<PlanRun> ours;
    emulated.run_device_code(plan, report, [&](const RunSetup& setup, Report& own, bool /*is_last*/) {
      ours = run_to_end(plan, setup, suppressions, own);
      return ours != nullptr;
    });
    std::unique_ptr<PlanRun> theirs = ours ? run_to_end(plan, real, suppressions, report) : nullptr;
    if (theirs) compare_runs(*ours, *live_reference(std::move(theirs), real), options, report);
  });
  DiagnosticWriter writer(false, detail::lines_of(plan.source));
  return mapped(report.findings, [&](const core::Finding& one) { return detail::to_public(one, writer); });
}

std::vector<Finding> compare(const AnyArray& got, const AnyArray& expected,
                             const std::optional<Tolerance>& tolerance) {
  if (got.type() != expected.type() || got.shape() != expected.shape()) {
    throw InputError(fmt::format("{} of shape {} cannot be compared with {} of shape {}", got.type().name(),
                                 detail::to_text(got.shape()), expected.type().name(),
                                 detail::to_text(expected.shape())));
  }
  const std::optional<core::Tolerance> bounds = to_model(tolerance);
  if (got.size() == 0) return {};
  const core::Array ours = on_host(got);
  const core::Array theirs = on_host(expected);
  const LaunchPlan plan{.buffers = {PlannedBuffer{{"array", ours.type}}}};
  BufferComparison comparison = compare_buffer(plan, plan.buffers.front(), ours, theirs,
                                               bounds ? *bounds : default_device_tolerance(theirs));
  if (comparison.result.differing == 0) return {};
  if (!bounds) comparison.tolerance_from = "default";
  DiagnosticWriter writer(false);
  const std::string our_name = got.backend().name();
  const std::string their_name = expected.backend().name();
  const SideNames sides = got.backend() == expected.backend() ? SideNames{} : SideNames{our_name, their_name};
  return {detail::to_public(describe_mismatch(comparison, plan, sides, {}), writer)};
}

}  // namespace kernscope::v1
