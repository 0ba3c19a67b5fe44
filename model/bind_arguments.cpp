#include "model/bind_arguments.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace kernscope {
namespace {

bool is_buffer(const Parameter& parameter) {
  return parameter.kind == ParameterKind::GlobalPointer || parameter.kind == ParameterKind::ConstantPointer;
}

[[noreturn]] void misfit(const Parameter& parameter, std::string_view given) {
  if (parameter.kind == ParameterKind::Unsupported) {
    throw InputError(fmt::format("parameter '{}' has type {}, which is not supported", parameter.name,
                                 parameter.type_name));
  }
  std::string needed = "a buffer's name, or { null = true }";
  if (parameter.kind == ParameterKind::LocalPointer) needed = "a size, as { local = BYTES }";
  if (parameter.kind == ParameterKind::Value) {
    needed = parameter.size == 0
                 ? "a value with its type, such as { float = 1.5 }, or { bytes = \"HEX\" }"
                 : fmt::format("its {} as {{ bytes = \"HEX\" }}", counted(parameter.size, "byte"));
    if (parameter.type) needed = counted(parameter.type->width, "number");
  }
  throw InputError(
      fmt::format("parameter '{}' needs {}, but is given {}", declaration_of(parameter), needed, given));
}

void check_argument(const Argument& argument, const Parameter& parameter) {
  if (const auto* buffer = std::get_if<BufferArgument>(&argument);
      buffer != nullptr && !is_buffer(parameter)) {
    misfit(parameter, buffer->buffer ? "a buffer" : "null");
  }
  if (std::holds_alternative<LocalArgument>(argument) && parameter.kind != ParameterKind::LocalPointer) {
    misfit(parameter, "local memory");
  }
  const auto* value = std::get_if<ValueArgument>(&argument);
  if (value == nullptr) return;
  if (parameter.kind != ParameterKind::Value ||
      (parameter.size != 0 && parameter.size != value->bytes.size())) {
    misfit(parameter, counted(value->bytes.size(), "byte"));
  }
  for (const ValueArgument::Pointer& pointer : value->pointers) {
    if (pointer.at > value->bytes.size() || value->bytes.size() - pointer.at < sizeof(std::uint64_t)) {
      misfit(parameter, fmt::format("a pointer at byte {}", pointer.at));
    }
  }
}

void check_count(std::size_t given, const KernelSignature& kernel) {
  if (given == kernel.parameters.size()) return;
  std::vector<std::string> declarations;
  declarations.reserve(kernel.parameters.size());
  for (const Parameter& parameter : kernel.parameters) declarations.push_back(declaration_of(parameter));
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
      throw InputError(
          fmt::format("kernel '{}' needs an argument for '{}'", kernel.name, declaration_of(parameter)));
    }
  }
  return ordered;
}

ValueArgument convert(const Numbers& numbers, const Parameter& parameter) {
  const auto type = numbers.type ? numbers.type : parameter.type;
  if (parameter.kind != ParameterKind::Value || !type)
    misfit(parameter, counted(numbers.values.size(), "number"));
  if (parameter.type && *parameter.type != *type) misfit(parameter, "a value of type " + type->name());
  // One number fills a whole vector, as it does in OpenCL C.
  const bool splat = numbers.values.size() == 1;
  if (!splat && numbers.values.size() != type->width)
    misfit(parameter, counted(numbers.values.size(), "number"));
  ValueArgument value{.bytes = Bytes(type->size())};
  try {
    for (unsigned lane = 0; lane < type->width; ++lane) {
      store_number(type->scalar, numbers.values[splat ? 0 : lane],
                   &value.bytes[lane * size_of(type->scalar)]);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("parameter '{}': {}", parameter.name, error.what()));
  }
  return value;
}

Argument bind_one(const PlannedArgument& planned, const Parameter& parameter,
                  const std::map<std::string, BufferHandle>& buffers) {
  const auto resolve = [&](const BufferReference& to) {
    return BufferArgument{buffers.at(to.buffer), to.offset};
  };
  if (const auto* reference = std::get_if<BufferReference>(&planned.value)) return resolve(*reference);
  if (const auto* local = std::get_if<LocalArgument>(&planned.value)) return *local;
  if (const auto* numbers = std::get_if<Numbers>(&planned.value)) return convert(*numbers, parameter);
  if (const auto* raw = std::get_if<StructBytes>(&planned.value)) {
    ValueArgument value{.bytes = raw->bytes};
    for (const auto& pointer : raw->pointers) value.pointers.push_back({pointer.at, resolve(pointer.target)});
    return value;
  }
  return BufferArgument{};
}

std::optional<Finding> type_warning(const PlannedArgument& planned, const Parameter& parameter,
                                    const LaunchPlan& plan) {
  const auto* reference = std::get_if<BufferReference>(&planned.value);
  if (reference == nullptr || !parameter.type) return std::nullopt;
  const ElementType held = find_named(plan.buffers, reference->buffer)->type.element;
  if (held.scalar == parameter.type->scalar) return std::nullopt;
  return Finding{.kind = FindingKind::ArgumentType,
                 .severity = Severity::Warning,
                 .message = fmt::format("buffer '{}' holds {}, but parameter '{}' reads its bytes as {}",
                                        reference->buffer, name_of(held.scalar), declaration_of(parameter),
                                        name_of(parameter.type->scalar)),
                 .where = planned.where};
}

}  // namespace

const KernelSignature& find_kernel(const std::vector<KernelSignature>& kernels, const std::string& name) {
  if (kernels.empty()) throw InputError("the source has no kernel; mark one function 'kernel void'");
  if (name.empty() && kernels.size() == 1) return kernels.front();
  if (name.empty()) {
    throw InputError(fmt::format("the source has several kernels; choose one with --kernel: {}",
                                 fmt::join(names_of(kernels), ", ")));
  }
  const KernelSignature* kernel = find_named(kernels, name);
  if (kernel == nullptr) throw InputError(unknown_name("kernel", name, names_of(kernels)));
  return *kernel;
}

std::string declaration_of(const Parameter& parameter) {
  std::string_view space;
  if (parameter.kind == ParameterKind::GlobalPointer)
    space = parameter.points_to_const ? "global const" : "global";
  if (parameter.kind == ParameterKind::ConstantPointer) space = "constant";
  if (parameter.kind == ParameterKind::LocalPointer) space = "local";
  if (space.empty()) return fmt::format("{} {}", parameter.type_name, parameter.name);
  return fmt::format("{} {}* {}", space, parameter.type_name, parameter.name);
}

BoundArguments bind_arguments(const PlannedLaunch& launch, const KernelSignature& kernel,
                              const LaunchPlan& plan, const std::map<std::string, BufferHandle>& buffers) {
  const auto ordered = blame(launch.arguments_where, [&] { return in_parameter_order(launch, kernel); });
  BoundArguments bound;
  for (std::size_t i = 0; i < ordered.size(); ++i) {
    blame(ordered[i]->where, [&] {
      bound.arguments.push_back(bind_one(*ordered[i], kernel.parameters[i], buffers));
      check_argument(bound.arguments.back(), kernel.parameters[i]);
    });
    if (auto warning = type_warning(*ordered[i], kernel.parameters[i], plan)) {
      warning->kernel = kernel.name;
      bound.warnings.push_back(*std::move(warning));
    }
  }
  return bound;
}

void check_arguments(const std::vector<Argument>& arguments, const KernelSignature& kernel) {
  check_count(arguments.size(), kernel);
  for (std::size_t i = 0; i < arguments.size(); ++i) check_argument(arguments[i], kernel.parameters[i]);
}

}  // namespace kernscope
