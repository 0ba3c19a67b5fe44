#include "model/plan/bind_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "model/plan/struct_layout.hpp"
#include "model/source/names.hpp"
#include "model/support/mapped.hpp"

namespace kernscope::core {
namespace {

constexpr std::string_view kTemplateHint =
    "a template is named with its arguments, as in 'reduce<float, 256>'";

[[noreturn]] void misfit(const Parameter& parameter, Api api, std::string_view given) {
  if (parameter.kind == ParameterKind::Unsupported) {
    throw InputError(fmt::format("parameter '{}' has type {}, which is not supported", parameter.name,
                                 parameter.type_name));
  }
  std::string needed = "a buffer's name, or { null = true }";
  if (parameter.kind == ParameterKind::LocalPointer) needed = "a size, as { local = BYTES }";
  if (parameter.kind == ParameterKind::Image) needed = "the name of the buffer that holds its pixels";
  if (parameter.kind == ParameterKind::Sampler) needed = R"(settings, as { sampler = ["clamp", "linear"] })";
  if (parameter.kind == ParameterKind::Value) {
    needed = parameter.size == 0
                 ? "a value with its type, such as { float = 1.5 }, or { bytes = \"HEX\" }"
                 : fmt::format("its {} as {{ fields = [{{ float = 1.5 }}, ...] }} or {{ bytes = \"HEX\" }}",
                               counted(parameter.size, "byte"));
    if (parameter.type) needed = counted(parameter.type->width, "number");
    if (parameter.is_untyped) needed = takes_buffer(parameter) ? "a buffer's name or 1 number" : "1 number";
  }
  throw InputError(
      fmt::format("parameter '{}' needs {}, but is given {}", declaration_of(parameter, api), needed, given));
}

void check_argument(const Argument& argument, const Parameter& parameter, Api api) {
  if (const auto* buffer = std::get_if<BufferArgument>(&argument)) {
    const bool fits = buffer->image ? parameter.kind == ParameterKind::Image : takes_buffer(parameter);
    if (!fits) misfit(parameter, api, buffer->buffer ? "a buffer" : "null");
  }
  if (std::holds_alternative<LocalArgument>(argument) && parameter.kind != ParameterKind::LocalPointer) {
    misfit(parameter, api, "local memory");
  }
  const auto* value = std::get_if<ValueArgument>(&argument);
  if (value == nullptr) return;
  // A CUDA program may pass any number for a pointer.
  if (api == Api::Cuda && takes_buffer(parameter) && value->bytes.size() == sizeof(std::uint64_t) &&
      value->pointers.empty())
    return;
  if ((parameter.kind != ParameterKind::Value && parameter.kind != ParameterKind::Sampler) ||
      (parameter.size != 0 && parameter.size != value->bytes.size())) {
    misfit(parameter, api, counted(value->bytes.size(), "byte"));
  }
  for (const ValueArgument::Pointer& pointer : value->pointers) {
    if (pointer.at > value->bytes.size() || value->bytes.size() - pointer.at < sizeof(std::uint64_t)) {
      misfit(parameter, api, fmt::format("a pointer at byte {}", pointer.at));
    }
  }
}

void check_count(std::size_t given, const KernelSignature& kernel) {
  if (given == kernel.parameters.size()) return;
  const auto declarations =
      mapped(kernel.parameters, [&](const Parameter& one) { return declaration_of(one, kernel.api); });
  throw InputError(fmt::format("kernel '{}' takes {} ({}), but is given {}", kernel.name,
                               counted(declarations.size(), "argument"), fmt::join(declarations, ", "),
                               given));
}

std::vector<const PlannedArgument*> in_parameter_order(const PlannedLaunch& launch,
                                                       const KernelSignature& kernel) {
  std::vector<const PlannedArgument*> ordered;
  if (launch.arguments.empty() || launch.arguments.front().name.empty()) {
    check_count(launch.arguments.size(), kernel);
    for (const PlannedArgument& argument : launch.arguments) ordered.push_back(&argument);
    return ordered;
  }
  for (const PlannedArgument& argument : launch.arguments) {
    if (find_named(kernel.parameters, argument.name) == nullptr) {
      throw InputError(argument.where, unknown_name("argument", argument.name, names_of(kernel.parameters)));
    }
  }
  for (const Parameter& parameter : kernel.parameters) {
    ordered.push_back(find_named(launch.arguments, parameter.name));
    if (ordered.back() == nullptr) {
      throw InputError(fmt::format("kernel '{}' needs an argument for '{}'", kernel.name,
                                   declaration_of(parameter, kernel.api)));
    }
  }
  return ordered;
}

/// PTX's integers have no sign, and one of its plain bit types may also hold a float. The number decides.
ElementType type_for_untyped(const Number& number, const Parameter& parameter) {
  const bool as_float = !parameter.type && std::holds_alternative<double>(number) && parameter.size > 1;
  const bool negative = to_double(number) < 0;
  for (const Scalar scalar : {Scalar::I8, Scalar::U8, Scalar::I16, Scalar::U16, Scalar::I32, Scalar::U32,
                              Scalar::I64, Scalar::U64, Scalar::F16, Scalar::F32, Scalar::F64}) {
    if (size_of(scalar) == parameter.size && is_float(scalar) == as_float &&
        (as_float || is_signed_integer(scalar) == negative)) {
      return {scalar};
    }
  }
  return {};
}

bool accepts(const Parameter& parameter, const ElementType& type) {
  if (!parameter.type) return true;
  if (!parameter.is_untyped) return *parameter.type == type;
  return type.width == 1 && !is_float(type.scalar) && type.size() == parameter.size;
}

std::optional<ImageView> image_for(const BufferReference& reference, const Parameter& parameter,
                                   const LaunchPlan& plan) {
  const auto kind = parameter.kind == ParameterKind::Image ? image_kind(parameter.type_name) : std::nullopt;
  if (!kind) {
    if (reference.image == ImageChoices{}) return std::nullopt;
    throw InputError(
        fmt::format("'order' and 'normalized' are for images, which '{}' is not", parameter.name));
  }
  if (reference.offset != 0) throw InputError("an image starts where its buffer does, so it takes no offset");
  return view_as_image(find_named(plan.buffers, reference.buffer)->type, *kind, reference.image);
}

Argument bind_one(const PlannedArgument& planned, const Parameter& parameter, Api api, const LaunchPlan& plan,
                  const std::map<std::string, BufferHandle>& buffers) {
  const auto resolve = [&](const BufferReference& to) {
    return BufferArgument{buffers.at(to.buffer), to.offset, image_for(to, parameter, plan)};
  };
  if (const auto* reference = std::get_if<BufferReference>(&planned.value)) return resolve(*reference);
  if (const auto* sampler = std::get_if<Sampler>(&planned.value)) {
    if (parameter.kind != ParameterKind::Sampler) misfit(parameter, api, "a sampler");
    return sampler_value(*sampler);
  }
  if (const auto* local = std::get_if<LocalArgument>(&planned.value)) return *local;
  if (const auto* numbers = std::get_if<Numbers>(&planned.value)) return convert(*numbers, parameter, api);
  if (const auto* raw = std::get_if<StructBytes>(&planned.value)) {
    if (parameter.kind == ParameterKind::Sampler) misfit(parameter, api, "bytes");
    ValueArgument value{.bytes = raw->bytes};
    for (const auto& pointer : raw->pointers) value.pointers.push_back({pointer.at, resolve(pointer.target)});
    return value;
  }
  return BufferArgument{};
}

std::optional<Finding> type_warning(const PlannedArgument& planned, const Parameter& parameter, Api api,
                                    const LaunchPlan& plan) {
  const auto* reference = std::get_if<BufferReference>(&planned.value);
  // IL's registers have no types.
  if (reference == nullptr || !parameter.type || parameter.is_untyped || plan.source.translated_from)
    return std::nullopt;
  const ElementType held = find_named(plan.buffers, reference->buffer)->type.element;
  Finding warning{.kind = FindingKind::ArgumentType, .severity = Severity::Warning, .where = planned.where};
  const Scalar wanted = parameter.type->scalar;
  if (!can_read_as(held.scalar, wanted)) {
    warning.message =
        fmt::format("buffer '{}' holds {}, but parameter '{}' reads its bytes as {}", reference->buffer,
                    name_of(held.scalar), declaration_of(parameter, api), name_of(wanted));
  } else if (api == Api::Cuda && held.width == 3 && parameter.type->width == 3) {
    warning.message = fmt::format(
        "buffer '{}' pads each {} to 4 components, but parameter '{}' does not; make it a buffer of {} whose "
        "last axis is 3",
        reference->buffer, held.name(), declaration_of(parameter, api), name_of(held.scalar));
  } else {
    return std::nullopt;
  }
  return warning;
}

}  // namespace

const KernelSignature& find_kernel(const std::vector<KernelSignature>& kernels, const std::string& name,
                                   Api api) {
  if (kernels.empty() && api == Api::Cuda) {
    const std::string problem = name.empty() ? "the source has no kernel" : unknown_name("kernel", name, {});
    throw InputError(fmt::format("{}; mark a function __global__; {}", problem, kTemplateHint));
  }
  if (kernels.empty()) throw InputError("the source has no kernel; mark one function 'kernel void'");
  if (name.empty() && kernels.size() == 1) return kernels.front();
  if (name.empty()) {
    throw InputError(fmt::format("the source has several kernels; choose one with --kernel: {}",
                                 fmt::join(names_of(kernels), ", ")));
  }
  if (const KernelSignature* kernel = find_named(kernels, name)) return *kernel;
  const std::string unknown = unknown_name("kernel", name, names_of(kernels));
  if (kernels.front().api == Api::OpenCL) throw InputError(unknown);
  const auto kernel =
      std::ranges::find_if(kernels, [&](const KernelSignature& one) { return cuda::answers_to(one, name); });
  if (kernel == kernels.end()) throw InputError(fmt::format("{}; {}", unknown, kTemplateHint));
  return *kernel;
}

bool takes_buffer(const Parameter& parameter) {
  return parameter.kind == ParameterKind::GlobalPointer || parameter.kind == ParameterKind::ConstantPointer ||
         (parameter.is_untyped && parameter.size == sizeof(std::uint64_t));
}

std::string declaration_of(const Parameter& parameter, Api api) {
  if (api == Api::Cuda && parameter.kind == ParameterKind::GlobalPointer) {
    return fmt::format("{}{}* {}", parameter.points_to_const ? "const " : "", parameter.type_name,
                       parameter.name);
  }
  std::string_view space;
  if (parameter.kind == ParameterKind::GlobalPointer)
    space = parameter.points_to_const ? "global const" : "global";
  if (parameter.kind == ParameterKind::ConstantPointer) space = "constant";
  if (parameter.kind == ParameterKind::LocalPointer) space = "local";
  if (space.empty()) return fmt::format("{} {}", parameter.type_name, parameter.name);
  return fmt::format("{} {}* {}", space, parameter.type_name, parameter.name);
}

ValueArgument convert(const Numbers& numbers, const Parameter& parameter, Api api) {
  auto type = numbers.type ? numbers.type : parameter.type;
  if (!numbers.type && parameter.is_untyped && numbers.values.size() == 1) {
    type = type_for_untyped(numbers.values.front(), parameter);
  }
  if (parameter.kind != ParameterKind::Value || !type)
    misfit(parameter, api, counted(numbers.values.size(), "number"));
  if (!accepts(parameter, *type)) misfit(parameter, api, "a value of type " + type->name());
  // One number fills a whole vector, as it does in OpenCL C.
  if (numbers.values.size() != 1 && numbers.values.size() != type->width)
    misfit(parameter, api, counted(numbers.values.size(), "number"));
  StructLayout layout(api);
  try {
    layout.add_numbers(*type, numbers.values);
  } catch (const InputError& error) {
    throw InputError(fmt::format("parameter '{}': {}", parameter.name, error.what()));
  }
  return {layout.value().bytes};
}

ValueArgument sampler_value(const Sampler& sampler) {
  ValueArgument value{.bytes = Bytes(sizeof(std::uint32_t))};
  store_integer(Scalar::U32, sampler.bits(), value.bytes.data());
  return value;
}

Sampler sampler_in(const ValueArgument& value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, value.bytes.data(), sizeof bits);
  return Sampler::from_bits(bits);
}

BoundArguments bind_arguments(const PlannedLaunch& launch, const KernelSignature& kernel,
                              const LaunchPlan& plan, const std::map<std::string, BufferHandle>& buffers) {
  const auto ordered = blame(launch.arguments_where, [&] { return in_parameter_order(launch, kernel); });
  BoundArguments bound;
  for (std::size_t i = 0; i < ordered.size(); ++i) {
    blame(ordered[i]->where, [&] {
      bound.arguments.push_back(bind_one(*ordered[i], kernel.parameters[i], kernel.api, plan, buffers));
      check_argument(bound.arguments.back(), kernel.parameters[i], kernel.api);
    });
    if (auto warning = type_warning(*ordered[i], kernel.parameters[i], kernel.api, plan)) {
      warning->kernel = kernel.name;
      bound.warnings.push_back(*std::move(warning));
    }
  }
  return bound;
}

void check_arguments(const std::vector<Argument>& arguments, const KernelSignature& kernel) {
  check_count(arguments.size(), kernel);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    check_argument(arguments[i], kernel.parameters[i], kernel.api);
}

}  // namespace kernscope::core
