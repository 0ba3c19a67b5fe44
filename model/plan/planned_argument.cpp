#include "model/plan/planned_argument.hpp"

#include <algorithm>
#include <cmath>

#include "model/plan/bind_arguments.hpp"

namespace kernscope::core {
namespace {

/// Whether TOML has a number that is exactly this one.
bool can_be_written(const Number& number) {
  if (const auto* real = std::get_if<double>(&number))
    return std::isfinite(*real) && (*real != 0 || !std::signbit(*real));
  return std::get<Integer>(number) <= INT64_MAX;
}

}  // namespace

PlannedArgument as_planned(const Argument& argument, const Parameter& parameter) {
  if (const auto* local = std::get_if<LocalArgument>(&argument)) return {.value = *local};
  const auto* value = std::get_if<ValueArgument>(&argument);
  if (value == nullptr) return {.value = NullPointer{}};
  if (parameter.kind == ParameterKind::Sampler) return {.value = sampler_in(*value)};
  if (parameter.kind != ParameterKind::Value) return {.value = StructBytes{value->bytes}};
  Numbers numbers;
  for (unsigned component = 0; parameter.type && component < parameter.type->width; ++component) {
    const Scalar scalar = parameter.type->scalar;
    numbers.values.push_back(load_number(scalar, &value->bytes[component * size_of(scalar)]));
  }
  if (parameter.type && std::ranges::all_of(numbers.values, can_be_written)) return {.value = numbers};
  return {.value = StructBytes{value->bytes}};
}

}  // namespace kernscope::core
