#include "emulator/debugger/values/values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/debugger/expression/operators.hpp"
#include "emulator/debugger/expression/value_text.hpp"
#include "model/support/mapped.hpp"

namespace kernscope::core::emulator::debug {
namespace {

std::string bracketed(const InputError& error) { return fmt::format("<{}>", error.what()); }

void fill(Value& value, const Expression& expression, const Viewpoint& view, Format format) {
  const Kind kind = expression.term.type->kind;
  value.type = expression.term.type->name;
  value.is_indexed = kind == Kind::Array || kind == Kind::Pointer;
  value.text = value_text(expression, view, format);
  value.children = count_children(expression, view);
}

/// One that cannot be read does not spoil the list that it is in.
Value listed_value(const Environment& environment, Value value, const std::function<Expression()>& find) {
  try {
    fill(value, find(), environment.view, Format::Natural);
  } catch (const InputError& error) {
    value.text = bracketed(error);
  }
  return value;
}

Value listed_value(const Environment& environment, const std::string& name, const std::string& expression) {
  return listed_value(environment, {name, expression}, [&] { return environment.parse(expression); });
}

Value variable_value(const Environment& environment, std::uint32_t index) {
  const SourceVariable& variable = environment.view.engine.source().variables[index];
  const Value blank{.name = variable.name,
                    .expression = variable.name,
                    .type = variable.type->name,
                    .is_argument = variable.is_argument,
                    .is_register = variable.is_register};
  return listed_value(environment, blank,
                      [&] { return Expression{nullptr, variable_term(environment.view.engine, index)}; });
}

Bytes known_bytes(const Datum& datum, Scalar scalar) {
  if (!datum.is_written()) throw InputError("the new value was never written");
  Bytes bytes(size_of(scalar));
  encode(scalar, datum, bytes.data());
  return bytes;
}

Bytes with_bit_field(const Term& target, const Viewpoint& view, const Bytes& value) {
  Bytes word(value.size());
  view.read(target.place(view, 0), word);
  for (unsigned bit = 0; bit < target.bit_field->bits; ++bit) {
    const unsigned to = target.bit_field->first_bit + bit;
    word.at(to / 8) &= ~(std::byte{1} << to % 8);
    word.at(to / 8) |= (value.at(bit / 8) >> bit % 8 & std::byte{1}) << to % 8;
  }
  return word;
}

Bytes whole_copy(const Term& target, const Term& source, const Viewpoint& view) {
  if (source.type->kind != target.type->kind || source.type->size != target.type->size ||
      source.type->fields != target.type->fields || !source.place)
    throw InputError(fmt::format("a {} cannot be given a {}; set its parts one by one", target.type->name,
                                 source.type->name));
  view.check_range(source.place(view, 0), source.type->size);
  Bytes bytes(source.type->size);
  if (view.read(source.place(view, 0), bytes) == Written::Never)
    throw InputError("the new value was never written");
  return bytes;
}

}  // namespace

Value value_of(const std::string& text, const Expression& expression, const Viewpoint& view, Format format) {
  Value value{text, text};
  fill(value, expression, view, format);
  return value;
}

std::vector<Value> locals_in(const Environment& environment) {
  return mapped(environment.names.locals(), std::bind_front(variable_value, std::cref(environment)));
}

std::vector<Value> globals_in(const Environment& environment, bool with_buffers) {
  std::vector<Value> values;
  for (const std::uint32_t index : environment.view.engine.source().scopes[kFileScope].variables)
    values.push_back(variable_value(environment, index));
  for (const auto& [description, handle] : environment.names.buffers) {
    if (with_buffers && std::ranges::count(values, description.name, &Value::name) == 0)
      values.push_back(listed_value(environment, description.name, buffer_expression(description.name)));
  }
  return values;
}

std::vector<Value> children_of(const Environment& environment, const std::string& expression,
                               std::uint64_t first, std::uint64_t count) {
  const Expression parent = environment.parse(expression);
  const DebugType& type = *parent.term.type;
  const std::uint64_t total = count_children(parent, environment.view);
  const std::vector<DebugType::Field> fields =
      type.kind == Kind::Record ? named_fields(type) : std::vector<DebugType::Field>();
  std::vector<Value> values;
  for (std::uint64_t index = first; index < total && values.size() < count; ++index) {
    std::string suffix = fmt::format("[{}]", index);
    if (type.kind == Kind::Record) suffix = '.' + fields[index].name;
    if (type.kind == Kind::Vector) suffix = component_name(type, index);
    values.push_back(listed_value(environment, suffix.substr(suffix.front() == '.' ? 1 : 0),
                                  as_operand(expression) + suffix));
  }
  return values;
}

std::vector<std::string> lanes_of(const Environment& environment, const std::string& expression,
                                  Format format) {
  SteppedGroup& group = environment.view.live_group();
  const Expression parsed = environment.parse(expression);
  const std::uint32_t depth =
      environment.view.level != 0 ? environment.view.level - 1 : group.recursion_of(environment.view.item);
  std::vector<std::string> texts(group.size());
  for (std::uint32_t item = 0; item < group.size(); ++item) {
    try {
      if (group.recursion_of(item) < depth) throw InputError("not in this call");
      texts[item] = value_text(
          parsed, {environment.view.engine, &group, item, group.recursion_of(item) == depth ? 0 : depth + 1},
          format);
    } catch (const InputError& error) {
      texts[item] = bracketed(error);
    }
  }
  return texts;
}

Edit plan_assignment(const Environment& environment, const std::string& target, const std::string& value) {
  const Viewpoint& view = environment.view;
  const Expression left = environment.parse(target);
  const Expression right = environment.parse(value);
  const Term& term = left.term;
  if (!term.place)
    throw InputError(fmt::format("'{}' is not a variable or an element, so it cannot be set", target));
  const Place start = term.place(view, 0);
  if (term.is_const && (start.is_in_memory() || !view.engine.source().variables[start.variable].is_argument))
    throw InputError(
        fmt::format("'{}' is const, so the compiler may have put its value into the code", target));
  Edit edit{.level = view.level};
  if (view.group != nullptr) edit.who = {view.group->group().index(), view.item};
  if (term.value) {
    const Term converted = cast(*left.types, *term.type, right.term);
    for (unsigned lane = 0; lane < term.components(); ++lane) {
      const Bytes bytes = known_bytes(converted.value(view, lane), term.type->scalar);
      edit.pieces.push_back(
          {term.place(view, lane), term.bit_field != nullptr ? with_bit_field(term, view, bytes) : bytes});
    }
  } else {
    edit.pieces.push_back({start, whole_copy(term, right.term, view)});
  }
  for (const auto& [place, data] : edit.pieces) view.check_writable(place, data.size());
  return edit;
}

}  // namespace kernscope::core::emulator::debug
