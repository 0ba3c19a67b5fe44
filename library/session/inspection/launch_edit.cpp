#include "library/session/inspection/launch_edit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "library/session/run/plan_limits.hpp"
#include "model/launch_file/inline_launch.hpp"
#include "model/plan/bind_arguments.hpp"

namespace kernscope::core {
namespace {

std::string argument_text(const PlannedArgument& argument) {
  if (const auto* numbers = std::get_if<Numbers>(&argument.value)) {
    std::vector<std::string> texts(numbers->values.size());
    std::ranges::transform(numbers->values, texts.begin(),
                           [](const Number& number) { return to_string(number); });
    return fmt::format("{}", fmt::join(texts, ", "));
  }
  if (const auto* local = std::get_if<LocalArgument>(&argument.value))
    return fmt::format("local:{}", local->bytes);
  if (const auto* bytes = std::get_if<StructBytes>(&argument.value))
    return "a struct of " + counted(bytes->bytes.size(), "byte");
  if (const auto* sampler = std::get_if<Sampler>(&argument.value))
    return fmt::format("sampler:{}", fmt::join(sampler->words(), ","));
  const auto* buffer = std::get_if<BufferReference>(&argument.value);
  if (buffer == nullptr) return "null";
  return fmt::format("buffer {}{}", buffer->buffer,
                     buffer->offset == 0 ? "" : fmt::format(" + {}", counted(buffer->offset, "byte")));
}

void set_argument(PlannedArgument& argument, const std::string& text) {
  if (auto* local = std::get_if<LocalArgument>(&argument.value)) {
    const std::vector<std::uint64_t> bytes = parse_sizes("local memory", text.substr(text.find(':') + 1));
    if (bytes.size() != 1 || bytes.front() == 0 || bytes.front() > kMaxBufferBytes)
      throw InputError("local memory needs one size in bytes");
    local->bytes = bytes.front();
    return;
  }
  std::optional<std::vector<Number>> numbers = parse_numbers(text);
  if (!numbers) throw InputError(fmt::format("'{}' is not a number, or numbers with commas", text));
  std::get<Numbers>(argument.value).values = *std::move(numbers);
}

Size3 groups_of(const Size3& global, const Size3& local) {
  Size3 groups{};
  for (std::size_t axis = 0; axis < groups.size(); ++axis)
    groups[axis] = global[axis] / std::max<std::uint64_t>(local[axis], 1);
  return groups;
}

}  // namespace

LaunchFields fields_of(const PlannedLaunch& launch, const KernelSignature& kernel) {
  const Geometry& sizes = launch.geometry;
  const bool has_grid = kernel.api == Api::Cuda && sizes.local;
  LaunchFields fields{
      format_size(has_grid ? groups_of(sizes.global, *sizes.local) : sizes.global, sizes.rank),
      sizes.local ? format_size(*sizes.local, sizes.rank) : ""};
  for (const PlannedArgument& argument : launch.arguments) {
    const std::size_t index = fields.arguments.size();
    const Parameter* parameter =
        argument.name.empty() ? &kernel.parameters.at(index) : find_named(kernel.parameters, argument.name);
    fields.arguments.push_back({parameter != nullptr ? parameter->name : argument.name,
                                parameter != nullptr ? declaration_of(*parameter, kernel.api) : "",
                                argument_text(argument),
                                std::holds_alternative<Numbers>(argument.value) ||
                                    std::holds_alternative<LocalArgument>(argument.value)});
  }
  return fields;
}

PlannedLaunch with_fields(PlannedLaunch launch, const KernelSignature& kernel, const LaunchFields& fields) {
  const bool is_cuda = kernel.api == Api::Cuda;
  GeometryLists lists{.local = parse_sizes(is_cuda ? "the block" : "the local size", fields.local)};
  const bool has_grid = is_cuda && !lists.local.empty();
  (has_grid ? lists.grid : lists.global) =
      parse_sizes(has_grid ? "the grid" : "the global size", fields.outer);
  const Size3 offset = launch.geometry.offset;
  launch.geometry = make_geometry(lists);
  std::copy_n(offset.begin(), launch.geometry.rank, launch.geometry.offset.begin());
  for (std::size_t index = 0; index < fields.arguments.size(); ++index) {
    const LaunchFields::Argument& field = fields.arguments[index];
    if (field.is_editable && field.text != argument_text(launch.arguments.at(index)))
      set_argument(launch.arguments[index], field.text);
  }
  return launch;
}

Fit check_fit(const LaunchPlan& plan, std::size_t launch, const KernelSignature& kernel,
              const LaunchFields& fields, const DeviceLimits& limits) {
  PlannedLaunch edited = with_fields(plan.launches.at(launch), kernel, fields);
  const std::vector<LimitCheck> checks = check_launch_limits(plan, edited, kernel, limits);
  Fit fit{faults_in(checks)};
  for (const LimitCheck& check : checks) {
    if (!check.fitting || fit.mended) continue;
    edited.geometry.local = check.fitting;
    if (faults_in(check_launch_limits(plan, edited, kernel, limits)).empty())
      fit.mended = fields_of(edited, kernel);
  }
  return fit;
}

}  // namespace kernscope::core
