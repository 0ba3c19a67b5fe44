#include "kernscope/v1/compose.hpp"

#include <fmt/format.h>

#include <cmath>

#include "library/src/argument.hpp"
#include "library/src/generate.hpp"
#include "model/types/number.hpp"

namespace kernscope::v1 {
namespace {

std::string type_from(const std::string& parameter, const Argument& value) {
  const std::optional<Type> type = state_of(value)->type();
  if (type && type->kind != Type::Kind::Struct) return type->name();
  throw InputError(fmt::format("parameter '{}' needs its type named, since its default is {}", parameter,
                               state_of(value)->describe()));
}

Parameter::Space space_from(const Argument& value) {
  const auto& held = state_of(value)->value;
  if (std::holds_alternative<Local>(held)) return Parameter::Space::Local;
  return std::holds_alternative<detail::PlainBytes>(held) ? Parameter::Space::Scalar
                                                          : Parameter::Space::Global;
}

const AnyArray* array_in(const Argument& argument) {
  return std::get_if<AnyArray>(&state_of(argument)->value);
}

Backend backend_for(const KernelFunction& kernel, const std::vector<Argument>& arguments) {
  for (const Argument& argument : arguments) {
    if (const AnyArray* array = array_in(argument)) return array->backend();
  }
  for (const Parameter& parameter : kernel.parameters) {
    if (const AnyArray* array = parameter.value ? array_in(*parameter.value) : nullptr)
      return array->backend();
  }
  return {};
}

}  // namespace

Parameter::Parameter(Space in, std::string called, std::string of_type, std::optional<Argument> fallback)
    : space(in), name(std::move(called)), type(std::move(of_type)), value(std::move(fallback)) {}

Parameter::Parameter(Space in, std::string called, const Argument& fallback)
    : space(in), name(std::move(called)), type(type_from(name, fallback)), value(fallback) {}

Parameter::Parameter(std::string called, const Argument& fallback)
    : Parameter(space_from(fallback), std::move(called), fallback) {}

Parameter Parameter::read_only() const {
  Parameter result = *this;
  result.is_read_only = true;
  return result;
}

Parameter Parameter::column_major() const {
  Parameter result = *this;
  result.is_column_major = true;
  return result;
}

std::string detail::literal(Type type, const void* value) {
  const core::Number number = load_number(scalar_of(type), static_cast<const std::byte*>(value));
  std::string text;
  if (const auto* real = std::get_if<double>(&number)) {
    const std::string_view suffix = type.size < sizeof(double) ? "f" : "";
    if (!std::isfinite(*real))
      return fmt::format("({}.0{} / 0)", std::isnan(*real) ? 0 : static_cast<int>(std::copysign(1, *real)),
                         suffix);
    text = suffix.empty() ? fmt::format("{}", *real) : fmt::format("{}", static_cast<float>(*real));
    text += fmt::format("{}{}", text.find_first_of(".e") == std::string::npos ? ".0" : "", suffix);
  } else {
    // Without a suffix, a substitution can be part of a name, and a literal is as wide as it needs to be.
    text = to_string(number) + (std::get<Integer>(number) > INT64_MAX ? "UL" : "");
  }
  return text.starts_with('-') ? '(' + text + ')' : text;
}

std::string Module::source(Language language) const { return detail::generate(*this, language).text; }

Program Backend::build(const Module& module, const BuildOptions& options) const {
  detail::Generated generated = detail::generate(module, language());
  const std::string name = generated.kernels.size() == 1 ? generated.kernels.begin()->first : "module";
  ProgramSource source{
      .path = fmt::format("{}.generated.{}", name, language() == Language::Cuda ? "cu" : "cl"),
      .text = std::move(generated.text)};
  return detail::program_of({state_of(*this),
                             detail::compile(state_of(*this), std::move(source), false, options),
                             std::move(generated.kernels)});
}

Kernel Backend::build(const KernelFunction& kernel, const BuildOptions& options) const {
  const Program program = build(Module{.kernels = {kernel}}, options);
  return program[state_of(program)->composed.begin()->first];
}

Event KernelFunction::operator()(const std::vector<Argument>& arguments) const {
  return backend_for(*this, arguments).build(*this)(arguments);
}

}  // namespace kernscope::v1
