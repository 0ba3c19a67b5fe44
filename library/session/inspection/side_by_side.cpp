#include "library/session/inspection/side_by_side.hpp"

#include <fmt/format.h>

#include <cmath>

#include "library/session/diff/diff.hpp"
#include "library/session/run/backends.hpp"
#include "library/session/run/never_written.hpp"
#include "library/session/run/stored_buffers.hpp"

namespace kernscope::core {
namespace {

std::unique_ptr<PlanRun> run_to_end(const RunSetup& setup, const LaunchPlan& plan) {
  std::unique_ptr<PlanRun> run = setup.start(plan);
  for (std::size_t launch = 0; launch < plan.launches.size(); ++launch) setup.step(*run, launch);
  return run;
}

void find_errors(ComparedBuffer& buffer) {
  Array ours = buffer.ours->array;
  const Array& theirs = buffer.theirs->array;
  // Where only the other side has written, the comparison counts the value, and so has left out fewer.
  Array trimmed = ours;
  leave_out(trimmed, theirs, buffer.ours->written);
  auto differing = std::make_shared<BitSet>();
  if (compare(trimmed, theirs, buffer.comparison.tolerance, differing.get()).differing ==
      buffer.comparison.result.differing) {
    ours = std::move(trimmed);
  } else {
    compare(ours, theirs, buffer.comparison.tolerance, differing.get());
  }
  buffer.differing = differing;

  const Scalar scalar = ours.type.element.scalar;
  BufferContents errors{{{{Scalar::F32, ours.type.element.width}, ours.type.shape}}};
  errors.array.data.resize(errors.array.type.bytes());
  for (std::uint64_t component = 0; component < ours.type.components(); ++component) {
    const Number a = load_number(scalar, &ours.data[component * size_of(scalar)]);
    const Number b = load_number(scalar, &theirs.data[component * size_of(scalar)]);
    if (a == b || (std::isnan(to_double(a)) && std::isnan(to_double(b)))) continue;
    const double error = is_float(scalar) ? to_double(a) - to_double(b)
                                          : to_double(std::get<Integer>(a) - std::get<Integer>(b));
    store_float(Scalar::F32, std::fabs(error), &errors.array.data[component * sizeof(float)]);
    if (std::isfinite(error))
      buffer.largest_finite_error = std::max(buffer.largest_finite_error, std::fabs(error));
  }
  buffer.errors = std::make_shared<BufferContents>(std::move(errors));
}

}  // namespace

std::array<std::shared_ptr<const Plane>, 3> ComparedBuffer::planes(std::uint64_t index) const {
  Plane::Marks marks;
  if (comparison.result.differing != 0)
    marks = [set = differing](std::uint64_t component) { return set->has(component); };
  const auto first = std::make_shared<Plane>(ours, Plane::Choice{index});
  return {first,
          std::make_shared<Plane>(theirs, Plane::Choice{.index = index, .range = first->map().range()}),
          std::make_shared<Plane>(
              errors, Plane::Choice{.index = index, .range = ValueRange{0, largest_finite_error}}, marks)};
}

std::string verdict_text(const BufferComparison& comparison) {
  const Comparison& result = comparison.result;
  const std::string bounds = to_string(comparison.tolerance) +
                             (comparison.tolerance_from == "launch file" ? ", from the launch file" : "");
  const std::string left_out =
      comparison.never_written == 0
          ? ""
          : fmt::format(" Left out: {} that nothing wrote.", counted(comparison.never_written, "value"));
  if (result.differing == 0)
    return fmt::format("All {} agree (tolerance: {}). The largest error is {:.3g}.{}",
                       counted(result.compared, "value"), bounds, result.largest_error, left_out);
  std::string cause;
  if (const auto& explanation = comparison.explanation) {
    const SourceLocation& where = explanation->where;
    cause = fmt::format(
        "Cause{}: {}.\n",
        where.line == 0
            ? ""
            : fmt::format(", at {}:{}", std::filesystem::path(where.file).filename().string(), where.line),
        explanation->message);
  }
  return fmt::format("{}{} of {} {} (tolerance: {}){}.{}", cause, result.differing,
                     counted(result.compared, "value"), result.differing == 1 ? "differs" : "differ", bounds,
                     result.differing > 1 ? ", in " + result.region : "", left_out);
}

SideBySide compare_side_by_side(const LaunchPlan& plan, const std::string& against,
                                const std::optional<Tolerance>& tolerance, RunControl& control) {
  const RunSetup first{"emulator", {.control = &control, .wants_device_code = true}};
  const std::optional<Recording> recording =
      is_backend_name(against) ? std::nullopt : std::optional(read_recording(against));
  const RunSetup second{against, first.options};
  const std::unique_ptr<Reference> reference = recording ? recorded_reference(recording->run_of(plan))
                                                         : live_reference(run_to_end(second, plan), second);
  const std::unique_ptr<PlanRun> ours = run_to_end(first, plan);

  SideBySide result{reference->name()};
  for (const PlannedBuffer& buffer : plan.buffers) {
    result.buffers.push_back({.ours = std::make_shared<BufferContents>(buffers_of(*ours).read(buffer.name)),
                              .theirs = std::make_shared<BufferContents>(
                                  BufferContents{reference->after(plan.launches.size() - 1, buffer)})});
  }
  Report report;
  compare_runs(*ours, *reference, {first, tolerance}, report);
  for (std::size_t index = 0; index < result.buffers.size(); ++index) {
    result.buffers[index].comparison = std::move(report.comparisons[index]);
    find_errors(result.buffers[index]);
  }
  return result;
}

}  // namespace kernscope::core
