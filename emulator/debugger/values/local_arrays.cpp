#include <set>

#include "emulator/debugger/values/values.hpp"

namespace kernscope::core::emulator::debug {
namespace {

/// For an array, or a pointer to its start. `is_typed` is false if its elements can be shown only as bytes.
ArrayType type_of(const DebugType& variable, std::uint64_t bytes, bool& is_typed) {
  const DebugType* element = variable.element;
  Shape shape{bytes / element->size};
  for (; element->kind == Kind::Array; element = element->element) shape.push_back(element->count);
  const ElementType own{element->scalar,
                        element->kind == Kind::Vector ? static_cast<unsigned>(element->count) : 1};
  is_typed = (element->is_scalar() || element->kind == Kind::Vector) && own.size() == element->size;
  if (is_typed) return {own, shape};
  shape.push_back(element->size);
  return {{}, shape};
}

std::optional<LocalArray> array_behind(const Environment& environment, std::uint32_t index,
                                       std::set<DeviceAddress>& seen) {
  const SourceVariable& variable = environment.view.engine.source().variables[index];
  if ((variable.type->kind != Kind::Array && variable.type->kind != Kind::Pointer) ||
      variable.type->element->size == 0)
    return std::nullopt;
  TypeTable types;
  const Datum start =
      decayed(types, variable_term(environment.view.engine, index)).value(environment.view, 0);
  const Object* object = start.is_written() ? environment.view.object_at(DeviceAddress{start.bits}) : nullptr;
  if (object == nullptr || object->space != Space::Local ||
      environment.view.widened(DeviceAddress{start.bits}) != object->address ||
      object->size < variable.type->element->size || !seen.insert(object->address).second)
    return std::nullopt;
  LocalArray array{variable.name};
  array.contents.array.type = type_of(*variable.type, object->size, array.is_typed);
  array.contents.array.data.resize(array.contents.array.type.bytes());
  array.contents.written.resize(array.contents.array.data.size());
  environment.view.read(Place::at(object->address), array.contents.array.data, array.contents.written.data());
  return array;
}

}  // namespace

std::vector<LocalArray> find_local_arrays(const Environments& environments, WorkItem who) {
  std::vector<LocalArray> arrays;
  std::set<DeviceAddress> seen;
  // From the kernel inwards, so that an array keeps its name during a call.
  for (std::size_t frame = environments.group_of(who).frames_of(who.item).size(); frame-- > 0;) {
    const Environment environment = environments.at({frame, who});
    std::vector<std::uint32_t> variables = environment.view.engine.source().scopes[kFileScope].variables;
    for (const std::uint32_t local : environment.names.locals()) variables.push_back(local);
    for (const std::uint32_t index : variables) {
      try {
        if (std::optional<LocalArray> array = array_behind(environment, index, seen))
          arrays.emplace_back(*std::move(array)).frame = frame;
      } catch (const InputError&) {
        continue;  // It has no storage.
      }
    }
  }
  return arrays;
}

}  // namespace kernscope::core::emulator::debug
