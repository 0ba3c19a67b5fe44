#include "emulator/debugger/expression/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "emulator/debugger/expression/builtins.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator::debug {
namespace {

struct TypeRow {
  std::string_view name;
  Scalar scalar;
};

constexpr auto kTypeNames = std::to_array<TypeRow>({
    {"unsigned", Scalar::U32},       {"unsigned int", Scalar::U32}, {"signed", Scalar::I32},
    {"signed int", Scalar::I32},     {"unsigned char", Scalar::U8}, {"signed char", Scalar::I8},
    {"unsigned short", Scalar::U16}, {"short int", Scalar::I16},    {"unsigned long", Scalar::U64},
    {"long int", Scalar::I64},       {"long long", Scalar::I64},    {"unsigned long long", Scalar::U64},
    {"size_t", Scalar::U64},         {"ptrdiff_t", Scalar::I64},    {"uintptr_t", Scalar::U64},
    {"int8_t", Scalar::I8},          {"uint8_t", Scalar::U8},       {"int16_t", Scalar::I16},
    {"uint16_t", Scalar::U16},       {"int32_t", Scalar::I32},      {"uint32_t", Scalar::U32},
    {"int64_t", Scalar::I64},        {"uint64_t", Scalar::U64},
});

/// `name` may leave out the namespaces of `full`.
bool is_called(std::string_view full, std::string_view name) {
  return full == name || (full.ends_with(name) && full.substr(0, full.size() - name.size()).ends_with("::"));
}

Term at_address(const DebugType& type, DeviceAddress address) {
  return stored_term(type, [address](const Viewpoint&) { return Place::at(address); });
}

std::optional<Term> find_among(const Engine& engine, const std::vector<std::uint32_t>& variables,
                               std::string_view name) {
  for (const std::uint32_t index : variables) {
    if (is_called(engine.source().variables[index].name, name)) return variable_term(engine, index);
  }
  return std::nullopt;
}

std::optional<Term> find_member(TypeTable& types, const std::optional<Term>& self, std::string_view name) {
  if (!self || self->type->kind != DebugType::Kind::Pointer ||
      self->type->element->kind != DebugType::Kind::Record)
    return std::nullopt;
  const std::vector<DebugType::Field> fields = named_fields(*self->type->element);
  return find_named(fields, name) != nullptr ? std::optional(member_of(types, *self, name)) : std::nullopt;
}

std::optional<Term> find_enumerator(const SourceMap& source, std::string_view name) {
  for (const DebugType& type : source.types.all()) {
    for (const auto& [own_name, value] : type.enumerators) {
      if (is_called(type.name + "::" + own_name, name))
        return constant_term(type, convert({static_cast<std::uint64_t>(value)}, Scalar::I64, type.scalar));
    }
  }
  return std::nullopt;
}

std::optional<Term> find_buffer(TypeTable& types, const Names& names, std::string_view name,
                                std::size_t axes = 1) {
  for (const auto& [description, handle] : names.buffers) {
    if (description.name != name) continue;
    const ArrayType& own = description.type;
    if (axes != 1 && axes != own.shape.size()) break;
    const DebugType* type = &types.of(own.element);
    // With one axis it is flat, as kernels see it.
    const Shape shape = axes == 1 ? Shape{own.bytes() / type->size} : own.shape;
    for (const std::uint64_t count : std::views::reverse(shape)) type = &types.array_of(*type, count);
    return at_address(*type, names.engine.buffer_of(handle).object.address);
  }
  return std::nullopt;
}

}  // namespace

Term variable_term(const Engine& engine, std::uint32_t index) {
  const SourceVariable& variable = engine.source().variables[index];
  if (variable.is_lost)
    throw InputError(fmt::format("the compiler has not recorded where '{}' is", variable.name));
  if (variable.program_variable)
    return at_address(*variable.type, engine.program.variables()[*variable.program_variable]->object.address);
  if (!variable.is_in_memory)
    return stored_term(*variable.type, [index](const Viewpoint&) { return Place{0, index}; });
  return stored_term(*variable.type, [index, &variable](const Viewpoint& view) {
    DeviceAddress address{};
    if (view.read({0, index}, std::as_writable_bytes(std::span(&address, 1))) != Written::Wholly)
      throw InputError(fmt::format("'{}' has no storage yet", variable.name));
    return Place::at(view.widened(address));
  });
}

std::vector<std::uint32_t> Names::locals() const {
  const SourceMap& source = engine.source();
  std::vector<std::uint32_t> found;
  for (std::uint32_t at = scope; at != kFileScope; at = source.scopes[at].outer) {
    for (const std::uint32_t index : std::views::reverse(source.scopes[at].variables)) {
      const SourceVariable& variable = source.variables[index];
      const bool comes_later =
          !variable.is_argument && variable.where.file == where.file && variable.where.line > where.line;
      const auto hides = [&](std::uint32_t inner) { return source.variables[inner].name == variable.name; };
      if (!comes_later && std::ranges::none_of(found, hides)) found.push_back(index);
    }
  }
  std::ranges::sort(found, {}, [&](std::uint32_t index) {
    const SourceVariable& variable = source.variables[index];
    return std::tuple(!variable.is_argument, variable.is_argument ? 0 : variable.where.line, index);
  });
  return found;
}

std::optional<Term> Names::find(TypeTable& types, std::string_view name) const {
  const std::vector<std::uint32_t> own = locals();
  if (auto local = find_among(engine, own, name)) return local;
  if (auto member = find_member(types, find_among(engine, own, "this"), name)) return member;
  if (auto global = find_among(engine, engine.source().scopes[kFileScope].variables, name)) return global;
  if (auto builtin = builtin_value(types, name)) return builtin;
  if (auto enumerator = find_enumerator(engine.source(), name)) return enumerator;
  return find_buffer(types, *this, name);
}

std::optional<Term> Names::find_global(TypeTable& types, std::string_view name) const {
  if (auto buffer = find_buffer(types, *this, name)) return buffer;
  return find_among(engine, engine.source().scopes[kFileScope].variables, name);
}

std::optional<Term> Names::find_with_axes(TypeTable& types, std::string_view name, std::size_t axes) const {
  return find_buffer(types, *this, name, axes);
}

const DebugType* Names::find_type(TypeTable& types, const std::string& name) const {
  if (name == "void") return &types.add();
  if (name == "bool") return &types.boolean();
  if (const TypeRow* row = find_named(kTypeNames, name)) return &types.number(row->scalar, name);
  // CUDA's 3-vectors are not OpenCL's, so the program's own types come first.
  for (const DebugType& type : engine.source().types.all()) {
    if (type.name == name || "struct " + type.name == name) return &type;
  }
  const std::optional<ElementType> element = opencl_element_type(name);
  return element ? &types.of(*element) : nullptr;
}

std::string Names::complaint(std::string_view name) const {
  const SourceMap& source = engine.source();
  if (find_named(source.variables, name) != nullptr) {
    return where.line == 0 ? fmt::format("'{}' belongs to a kernel, but no work-item is under way", name)
                           : fmt::format("'{}' is not in scope at line {}", name, where.line);
  }
  std::vector<std::string> known;
  for (const std::uint32_t index : locals()) known.push_back(source.variables[index].name);
  for (const NamedBuffer& buffer : buffers) {
    if (std::ranges::count(known, buffer.description.name) == 0) known.push_back(buffer.description.name);
  }
  return unknown_name("name", name, known);
}

}  // namespace kernscope::core::emulator::debug
