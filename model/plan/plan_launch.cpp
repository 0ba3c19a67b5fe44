#include "model/plan/plan_launch.hpp"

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

PlannedArgument as_planned(const Argument& argument, const Parameter& parameter, const BufferNamer& name) {
  if (const auto* pointer = std::get_if<BufferArgument>(&argument); pointer != nullptr && pointer->buffer)
    return {.value = name(parameter, *pointer, *pointer->buffer)};
  if (const auto* local = std::get_if<LocalArgument>(&argument)) return {.value = *local};
  const auto* value = std::get_if<ValueArgument>(&argument);
  if (value == nullptr) return {.value = NullPointer{}};
  StructBytes raw{value->bytes};
  for (const auto& [at, target] : value->pointers) {
    if (target.buffer) raw.pointers.push_back({at, name(parameter, target, *target.buffer)});
  }
  if (!value->pointers.empty()) return {.value = raw};
  if (parameter.kind == ParameterKind::Sampler) return {.value = sampler_in(*value)};
  if (parameter.kind != ParameterKind::Value) return {.value = raw};
  Numbers numbers;
  for (unsigned component = 0; parameter.type && component < parameter.type->width; ++component) {
    const Scalar scalar = parameter.type->scalar;
    numbers.values.push_back(load_number(scalar, &value->bytes[component * size_of(scalar)]));
  }
  if (parameter.type && std::ranges::all_of(numbers.values, can_be_written)) return {.value = numbers};
  return {.value = raw};
}

}  // namespace

PlannedLaunch plan_launch(const Launch& launch, const KernelSignature& kernel, const BufferNamer& name) {
  PlannedLaunch planned{
      .kernel = kernel.name, .geometry = launch.geometry, .shared_bytes = launch.shared_bytes};
  for (const Argument& argument : launch.arguments)
    planned.arguments.push_back(as_planned(argument, kernel.parameters[planned.arguments.size()], name));
  return planned;
}

std::uint64_t copy_contents(PlannedBuffer& buffer, Backend& backend, BufferHandle handle,
                            std::uint64_t offset) {
  const std::uint64_t size = buffer.type.bytes();
  std::span<const std::byte> bits = backend.written_bits(handle);
  if (!bits.empty()) bits = bits.subspan(offset, size);
  const auto unwritten = static_cast<std::uint64_t>(std::ranges::count(bits, std::byte{0}));
  if (unwritten == size) return 0;
  if (unwritten != 0) buffer.written.assign(bits.begin(), bits.end());
  backend.read(handle, offset, std::get<Bytes>(buffer.contents.emplace(Bytes(size))));
  return size + buffer.written.size();
}

}  // namespace kernscope::core
