#include "model/languages/il/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernscope::core::il {
namespace {

/// Beyond this a float cannot hold a pixel's centre.
constexpr std::uint64_t kMaxPosition = 1 << 23;

std::vector<std::uint64_t> default_domain(const Translation& kernel, std::span<const Layout> layouts) {
  const std::vector<std::string> choices = kernel.is_compute ? std::vector<std::string>{"g[]", "uav0", "i0"}
                                                             : std::vector<std::string>{"o0", "i0"};
  for (const std::string& name : choices) {
    if (const Port* port = find_named(kernel.ports, name)) {
      const Layout& layout = layouts[port - kernel.ports.data()];
      return {0, 0, layout.width, layout.height};
    }
  }
  throw InputError(fmt::format("the kernel has no {} to take its size from, so it needs a domain",
                               fmt::join(choices, " or ")));
}

void divide_into_groups(const Translation& kernel, Geometry& geometry) {
  if (geometry.offset != Size3{}) throw InputError("a compute kernel's domain starts at 0, 0");
  Size3 group = kernel.group.value_or(Size3{kernel.max_threads, 1, 1});
  while (!kernel.group && geometry.global[0] % group[0] != 0) --group[0];
  if (geometry.global[0] % group[0] != 0 || geometry.global[1] % group[1] != 0) {
    throw InputError(fmt::format("the domain counts threads, and {} is no whole number of groups of {}",
                                 format_size(geometry.global, 2), format_size(group, 2)));
  }
  geometry.local = group;
  geometry.global[2] = group[2];
  if (group[2] > 1) geometry.rank = 3;
}

Layout layout_in(const LaunchPlan& plan, const PlannedArgument& argument) {
  const auto& reference = std::get<BufferReference>(argument.value);
  if (reference.offset != 0) throw InputError("a register is bound to a whole buffer, with no offset");
  Layout layout = layout_of(find_named(plan.buffers, reference.buffer)->type);
  layout.width = reference.width.value_or(layout.width);
  if (layout.width == 0 || layout.width > layout.pitch)
    throw InputError(fmt::format("'width' must be from 1 to the {} of a row of '{}'",
                                 counted(layout.pitch, "element"), reference.buffer));
  return layout;
}

PlannedLaunch bound(PlannedLaunch launch, const Translation& kernel, const LaunchPlan& plan) {
  for (PlannedArgument& argument : launch.arguments) argument.name = port_name(argument.name);
  std::vector<PlannedArgument> arguments;
  std::vector<Layout> layouts;
  for (const PlannedArgument* given : buffer_arguments(launch, names_of(kernel.ports), "register")) {
    const bool is_resource = kernel.ports[layouts.size()].is_resource;
    layouts.push_back(blame(given->where, [&] { return layout_in(plan, *given); }));
    arguments.push_back({"", given->where, given->value});
    if (!is_resource) continue;
    Numbers numbers;
    for (const std::int32_t number : layouts.back().as_argument())
      numbers.values.emplace_back(Integer{number});
    arguments.push_back({"", given->where, numbers});
  }
  launch.geometry = blame(launch.kernel_where, [&] { return geometry_of(kernel, launch.domain, layouts); });
  launch.kernel = kernel.kernel;
  launch.arguments = std::move(arguments);
  return launch;
}

}  // namespace

std::array<std::int32_t, 4> Layout::as_argument() const {
  return {static_cast<std::int32_t>(width), static_cast<std::int32_t>(height),
          static_cast<std::int32_t>(pitch), static_cast<std::int32_t>(components)};
}

Layout layout_of(const ArrayType& type) {
  Shape shape = type.shape;
  std::uint64_t components = type.element.width;
  if (shape.size() == 3 && components == 1) {
    components = shape.back();
    shape.pop_back();
  }
  if (size_of(type.element.scalar) != 4 || (components != 1 && components != 2 && components != 4)) {
    throw InputError(
        fmt::format("a resource holds float, int or uint with 1, 2 or 4 components, not {} with {}",
                    name_of(type.element.scalar), components));
  }
  const auto is_unfit = [](std::uint64_t extent) { return extent == 0 || extent > INT32_MAX; };
  if (shape.empty() || shape.size() > 2 || std::ranges::any_of(shape, is_unfit))
    throw InputError(
        fmt::format("a resource's shape is [width] or [height, width], from 1 to {}", INT32_MAX));
  return {shape.back(), shape.size() == 2 ? shape.front() : 1, shape.back(),
          static_cast<unsigned>(components)};
}

std::string port_name(std::string_view name) {
  const std::string lowered = lower_case(name);
  return lowered == "g" ? "g[]" : lowered;
}

Geometry geometry_of(const Translation& kernel, std::span<const std::uint64_t> domain,
                     std::span<const Layout> layouts) {
  const std::vector<std::uint64_t> box =
      domain.empty() ? default_domain(kernel, layouts) : std::vector(domain.begin(), domain.end());
  if (box.size() != 4 || box[2] == 0 || box[3] == 0)
    throw InputError("a domain is x, y, width and height, and the last two are at least 1");
  const std::uint64_t most = kernel.is_compute ? INT32_MAX : kMaxPosition;
  if (std::ranges::max(box) > most || box[0] + box[2] > most || box[1] + box[3] > most)
    throw InputError(fmt::format("a domain must end by {} on each axis", most));
  Geometry geometry{.rank = 2, .global = {box[2], box[3], 1}, .offset = {box[0], box[1], 0}};
  if (kernel.is_compute) divide_into_groups(kernel, geometry);
  return geometry;
}

void translate_plan(LaunchPlan& plan) {
  const Translation kernel = generate(plan.source);
  TranslatedFrom translated_from{
      .warnings = kernel.warnings, .launches = plan.launches, .buffers = plan.buffers.size()};
  for (PlannedLaunch& launch : plan.launches) launch = bound(launch, kernel, plan);
  replace_text(plan.source, kernel.code, std::move(translated_from));
}

std::vector<Socket> sockets_of(const ProgramSource& source) {
  const Translation kernel = generate(source);
  const Size3 group = kernel.group.value_or(Size3{16, 16, 1});
  std::vector<Socket> sockets;
  sockets.reserve(kernel.ports.size());
  for (const Port& port : kernel.ports)
    sockets.push_back({port.name, {{Scalar::F32, 4}, {4 * group[1], 4 * group[0]}}, port.is_read});
  return sockets;
}

}  // namespace kernscope::core::il
