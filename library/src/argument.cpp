#include "library/src/argument.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernscope::v1 {
namespace {

using detail::ArgumentState;

template <class Value>
std::shared_ptr<const ArgumentState> holding(Value value) {
  return std::make_shared<const ArgumentState>(ArgumentState{.value = std::move(value)});
}

std::shared_ptr<const ArgumentState> holding(detail::PlainBytes values, bool is_host_array) {
  if (is_host_array) return holding(std::make_shared<detail::HostArray>(std::move(values)));
  return holding(std::move(values));
}

}  // namespace

Argument::Argument(const AnyArray& array) : Handle(holding(AnyArray(state_of(array)))) {}
Argument::Argument(Local memory) : Handle(holding(memory)) {}
Argument::Argument(std::nullptr_t) : Handle(holding(nullptr)) {}
Argument::Argument(Type type, std::span<const std::byte> bytes, bool is_host_array)
    : Handle(holding({type, {bytes.begin(), bytes.end()}}, is_host_array)) {}

void Argument::read(Type type, std::span<std::byte> to) const {
  const auto* plain = std::get_if<detail::PlainBytes>(&state_of(*this)->value);
  if (plain == nullptr || plain->type != type)
    throw InputError(fmt::format("the argument is {}, not {}", state_of(*this)->describe(), type.name()));
  std::ranges::copy(plain->bytes, to.begin());
}

AnyArray Argument::any_array() const {
  if (const auto* array = std::get_if<AnyArray>(&state_of(*this)->value)) return *array;
  throw InputError(fmt::format("the argument is {}, not a back end's array", state_of(*this)->describe()));
}

Argument arg(const std::string& name, const Argument& value) {
  if (name.empty()) throw UnknownArgumentError("an argument's name cannot be empty");
  return Argument(std::make_shared<const ArgumentState>(ArgumentState{name, state_of(value)->value}));
}

namespace detail {

AnyArray HostArray::on(const BackendPointer& backend) {
  const Shape shape(values_.bytes.size() / values_.type.size);
  const std::scoped_lock lock(mutex_);
  std::erase_if(uploads_, [](const Upload& done) { return done.backend.expired(); });
  for (const Upload& done : uploads_) {
    if (!done.backend.owner_before(backend) && !backend.owner_before(done.backend))
      return whole_array(backend, done.memory, values_.type, shape);
  }
  AnyArray array = allocate(Backend(backend), values_.type, shape, false);
  upload(array, values_.bytes, {}, Waiting::No);
  uploads_.push_back({backend, state_of(array)->memory});
  return array;
}

HostArray* ArgumentState::host_array() const {
  const auto* host = std::get_if<std::shared_ptr<HostArray>>(&value);
  return host != nullptr ? host->get() : nullptr;
}

std::optional<Type> ArgumentState::type() const {
  if (const auto* plain = std::get_if<PlainBytes>(&value)) return plain->type;
  if (const auto* array = std::get_if<AnyArray>(&value)) return array->type();
  if (const auto* memory = std::get_if<Local>(&value)) return memory->type;
  return host_array() != nullptr ? std::optional(host_array()->type()) : std::nullopt;
}

std::string ArgumentState::describe() const {
  constexpr auto kKinds = std::to_array<std::string_view>(
      {"a value of type ", "an array of ", "a host array of ", "local memory of ", "null"});
  const std::optional<Type> held = type();
  return fmt::format("{}{}", kKinds.at(value.index()), held ? held->name() : "");
}

}  // namespace detail
}  // namespace kernscope::v1
