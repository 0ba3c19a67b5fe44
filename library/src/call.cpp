#include "library/src/call.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/backend/launch_needs.hpp"
#include "model/limits/local_size.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/support/text.hpp"

namespace kernscope::v1::detail {
namespace {

std::string context_of(const KernelState& kernel) {
  return fmt::format("kernel '{}': ", kernel.signature->name);
}

[[noreturn]] void throw_too_many(const KernelSignature& kernel, std::size_t given) {
  throw ArgumentCountError(fmt::format("kernel '{}' takes {} ({}), but is given {}", kernel.name,
                                       counted(kernel.parameters.size(), "argument"),
                                       fmt::join(names_of(kernel.parameters), ", "), given));
}

void check_limits(const KernelState& kernel, Call& call) {
  const Engine& engine = *kernel.backend->engine;
  const DeviceLimits& limits = engine.limits_for(kernel.signature->api);
  LaunchNeeds needs = needs_of(call.launch, *kernel.signature, {});
  for (const PassedArray& array : call.arrays) {
    if (kernel.signature->parameters[array.parameter].kind == ParameterKind::ConstantPointer)
      needs.largest_constant_argument = std::max(needs.largest_constant_argument, array.bytes);
  }
  // An OpenCL driver's figure for a kernel can be below what it accepts, so there the driver judges.
  std::optional<KernelSignature> relaxed;
  if (engine.api == Api::OpenCL) relaxed.emplace(*kernel.signature).device_group_size.reset();
  const std::vector<std::string> faults =
      broken_limits(needs, relaxed ? *relaxed : *kernel.signature, limits);
  if (!faults.empty())
    throw LimitError(fmt::format("{}{}", context_of(kernel), fmt::join(faults, "; also, ")));
  if (!engine.options.device.empty())
    call.launch.geometry.local = choose_local_size(call.launch.geometry, *kernel.signature, limits);
}

void mark_overlaps(std::vector<PassedArray>& arrays) {
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (PassedArray& one : arrays) {
      for (const PassedArray& other : arrays) {
        const bool meet = one.joint_start < other.joint_end && other.joint_start < one.joint_end;
        const bool matters =
            one.is_writable || other.is_writable || one.overlaps_another || other.overlaps_another;
        if (&other == &one || other.memory != one.memory || !meet || !matters) continue;
        has_grown |=
            !one.overlaps_another || other.joint_start < one.joint_start || other.joint_end > one.joint_end;
        one.overlaps_another = true;
        one.joint_start = std::min(one.joint_start, other.joint_start);
        one.joint_end = std::max(one.joint_end, other.joint_end);
      }
    }
  }
}

}  // namespace

std::size_t place_of(const KernelSignature& kernel, const std::string& name) {
  if (const core::Parameter* parameter = find_named(kernel.parameters, name))
    return parameter - kernel.parameters.data();
  throw UnknownArgumentError(fmt::format("kernel '{}': {}", kernel.name,
                                         unknown_name("argument", name, names_of(kernel.parameters))));
}

std::vector<std::optional<Argument>> merge_arguments(const KernelState& kernel,
                                                     const std::vector<Argument>& arguments) {
  const KernelSignature& signature = *kernel.signature;
  std::vector<std::optional<Argument>> merged(signature.parameters.size());
  bool has_seen_name = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& name = state_of(arguments[i])->name;
    if (name.empty() && has_seen_name) {
      throw ArgumentCountError(
          fmt::format("{}argument {} has no name, but follows one that has", context_of(kernel), i + 1));
    }
    has_seen_name = !name.empty();
    const std::size_t place = has_seen_name ? place_of(signature, name) : i;
    if (place >= merged.size()) throw_too_many(signature, arguments.size());
    if (merged[place])
      throw ArgumentCountError(fmt::format("{}argument '{}' is given twice", context_of(kernel), name));
    merged[place] = arguments[i];
  }
  for (std::size_t i = 0; i < merged.size(); ++i) {
    if (!merged[i]) merged[i] = kernel.settings.defaults[i];
  }
  return merged;
}

Geometry geometry_of(const KernelState& kernel) {
  const GeometryLists& sizes = kernel.settings.sizes;
  if (sizes.global.empty() && sizes.grid.empty())
    throw SizeError(context_of(kernel) + "the global size is missing; set it with global() or grid()");
  for (const auto& [name, size] :
       {std::pair("global size", &sizes.global), {"grid", &sizes.grid}, {"local size", &sizes.local}}) {
    if (std::ranges::count(*size, 0) != 0)
      throw SizeError(fmt::format("{}the {} {} contains 0", context_of(kernel), name, to_text(*size)));
  }
  try {
    return make_geometry(sizes);
  } catch (const core::InputError& error) {
    throw SizeError(context_of(kernel) + error.what());
  }
}

Call prepare_call(const KernelState& kernel, const std::vector<Argument>& arguments) {
  const KernelSignature& signature = *kernel.signature;
  const std::vector<std::optional<Argument>> merged = merge_arguments(kernel, arguments);
  for (const Argument& argument : arguments) {
    if (state_of(argument)->host_array() == nullptr) continue;
    throw HostArrayError(fmt::format(
        "{}a launch is given {}, which could never show the results; pass to_device() of it, or make it a "
        "default",
        context_of(kernel), state_of(argument)->describe()));
  }
  Call call{{kernel.program->built.handle, signature.name, {}, {}, kernel.settings.shared_bytes}};
  call.launch.arguments.reserve(merged.size());
  for (std::size_t i = 0; i < merged.size(); ++i) {
    const std::optional<Argument>& argument = merged[i];
    if (!argument) {
      throw MissingArgumentError(fmt::format("{}parameter '{}' has no argument and no default",
                                             context_of(kernel),
                                             declaration_of(signature.parameters[i], signature.api)));
    }
    bind(kernel, i, *state_of(*argument), call);
  }
  call.launch.geometry = geometry_of(kernel);
  if (signature.api == Api::Cuda && call.launch.geometry.offset != Size3{})
    throw SizeError(context_of(kernel) + "CUDA has no global offset");
  if (signature.api == Api::OpenCL && kernel.settings.shared_bytes != 0)
    throw SizeError(context_of(kernel) +
                    "OpenCL has no dynamic shared memory; pass local memory as an argument");
  check_limits(kernel, call);
  mark_overlaps(call.arrays);
  return call;
}

}  // namespace kernscope::v1::detail
