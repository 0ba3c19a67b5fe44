#include "model/languages/il/registers.hpp"

#include <algorithm>

#include "model/support/text.hpp"

namespace kernscope::core::il {
namespace {

/// A layout is the width, the height, the pitch and the components.
constexpr std::string_view kRegisterMacros =
    R"(#define WORD(layout, column, row) (((long)(row) * layout.z + (column)) * layout.w)
#define INSIDE(layout, column, row) ((uint)(column) < (uint)layout.x && (uint)(row) < (uint)layout.y)
#define PUT(output, layout, lane, value) \
  if (lane < layout.w && INSIDE(layout, get_global_id(0), get_global_id(1))) \
  output[WORD(layout, get_global_id(0), get_global_id(1)) + lane] = value
)";

constexpr std::string_view kModifiers = "invert bias x2 bx2 sign divcomp abs neg";

std::string forced(char selector) { return selector == '0' ? "0u" : "0x3f800000u"; }
bool is_forced(char selector) { return selector == '0' || selector == '1'; }

void check_modifiers(const Statement& statement, const Operand& operand, char type) {
  for (const Option& modifier : operand.modifiers) {
    const std::string& name = modifier.name;
    if (!is_among(name, kModifiers)) statement.fail(unknown_name("modifier", name, split(kModifiers, ' ')));
    if (&modifier != find_named(operand.modifiers, name))
      statement.fail(fmt::format("_{} is given twice", name));
    const bool is_for_all = name == "neg" || (name == "abs" && type == 'd');
    if (!is_for_all && type != 'f' && type != 'b')
      statement.fail(fmt::format("_{} is for floats, which '{}' does not take here", name, statement.opcode));
    const std::string components = fmt::format("{}", fmt::join(modifier.arguments, ","));
    if (name == "divcomp" && !is_among(components, "y z w")) statement.fail("_divcomp takes y, z or w");
    if (name == "neg" && components.find_first_not_of(kComponentNames) != std::string::npos)
      statement.fail("_neg takes lanes, as in _neg(xyzw)");
    if (name != "neg" && name != "divcomp" && !components.empty())
      statement.fail(fmt::format("_{} takes no argument", name));
  }
}

bool is_negated(const Operand& operand, unsigned component) {
  const Option* neg = find_named(operand.modifiers, "neg");
  return neg != nullptr && (neg->arguments.empty() ||
                            neg->arguments.front().find(kComponentNames[component]) != std::string::npos);
}

}  // namespace

std::string_view register_macros() { return kRegisterMacros; }

void Registers::start(const Statement& next) {
  statement_ = &next;
  code.at(next.where.line);
}

Operand Registers::source(std::size_t operand) const {
  Operand result = parse_source(statement(), statement().operands.at(operand));
  if (result.bank == Bank::Output || result.bank == Bank::Memory)
    statement().fail(fmt::format("{} cannot be read", result.name));
  return result;
}

Operand Registers::destination() const { return parse_destination(statement(), statement().operands.at(0)); }

std::string Registers::place_of(const Operand& operand) {
  const Bank bank = operand.bank;
  if (bank == Bank::Id || bank == Bank::Position) {
    if (declarations.is_compute != (bank == Bank::Id))
      statement().fail(
          fmt::format("only a {} kernel has {}", bank == Bank::Id ? "compute" : "pixel", operand.name));
  } else if (bank != Bank::Temporary && bank != Bank::Global) {
    const std::int64_t count = declarations.need(operand.name, statement()).count;
    if (count != 0 && operand.index_components.empty() &&
        (operand.index_offset < 0 || operand.index_offset >= count))
      statement().fail(fmt::format("{0}[{1}] lies outside the declared {0}[{2}]", operand.name,
                                   operand.index_offset, count));
  }
  used.emplace(operand.name, bank);
  if (bank != Bank::Constant && bank != Bank::Indexed && bank != Bank::Global) return operand.name;
  std::string index;
  for (const Operand& part : operand.index_components)
    index += fmt::format("(long){} + ", read(part, 0, 'i'));
  return fmt::format("{}[{}{}]", operand.name, index, operand.index_offset);
}

std::string Registers::raw(const Operand& operand, unsigned component) {
  const char selector = operand.components.at(component);
  if (is_forced(selector)) return forced(selector);
  const std::string place = place_of(operand);
  if (operand.bank == Bank::Temporary) unwritten.read(operand.name, selector, statement().where);
  // A component of a vector in memory would be read as the whole vector, which is a false race.
  if (operand.bank == Bank::Global)
    return fmt::format("((global uint*)&{})[{}]", place, kComponentNames.find(selector));
  if (operand.bank == Bank::Position) return fmt::format("as_uint({}.{})", place, selector);
  return fmt::format("{}.{}", place, selector);
}

std::string Registers::with_arithmetic(const Operand& operand, unsigned component) {
  const auto has = [&](std::string_view name) { return find_named(operand.modifiers, name) != nullptr; };
  std::string value = fmt::format("as_float({})", raw(operand, component));
  if (has("invert")) value = fmt::format("(1.0f - {})", value);
  if (has("bias") || has("bx2")) value = fmt::format("({} - 0.5f)", value);
  if (has("x2") || has("bx2")) value = fmt::format("({} * 2.0f)", value);
  if (has("sign")) value = fmt::format("sign({})", value);
  if (const Option* divcomp = find_named(operand.modifiers, "divcomp")) {
    const unsigned divisor = kComponentNames.find(divcomp->arguments.front());
    if (component < divisor) value = fmt::format("({} / {})", value, with_arithmetic(operand, divisor));
  }
  return value;
}

std::string Registers::bits(const Operand& operand, unsigned component, char type) {
  const auto is_on_bits = [](const Option& modifier) {
    return modifier.name == "abs" || modifier.name == "neg";
  };
  std::string value = std::ranges::all_of(operand.modifiers, is_on_bits)
                          ? raw(operand, component)
                          : fmt::format("as_uint({})", with_arithmetic(operand, component));
  if (type == 'i' || type == 'u')
    return is_negated(operand, component) ? fmt::format("(0u - {})", value) : value;
  if (type == 'd' && component % 2 == 0) return value;
  if (find_named(operand.modifiers, "abs") != nullptr) value = fmt::format("SIZE({})", value);
  return is_negated(operand, component) ? fmt::format("({} ^ 0x80000000u)", value) : value;
}

std::string Registers::read(const Operand& operand, unsigned component, char type) {
  check_modifiers(statement(), operand, type);
  if (type == 'd') {
    has_doubles = true;
    const unsigned low = operand.names_a_pair ? 0 : component & 2U;
    const std::string low_word = bits(operand, low, type);
    return fmt::format("as_double((uint2)({}, {}))", low_word, bits(operand, low + 1, type));
  }
  std::string value = bits(operand, component, type);
  return type == 'f' || type == 'i' ? fmt::format("as_{}({})", type == 'f' ? "float" : "int", value) : value;
}

void Registers::write_each(const Operand& mask, const Components& components, const std::string& before,
                           const std::function<std::string(unsigned, const std::string&)>& assign) {
  std::string values;
  std::string stores;
  for (unsigned component = 0; component < kComponents; ++component) {
    const char selector = mask.components.at(component);
    if (selector == '_') continue;
    const std::string name = fmt::format("lane_{}", kComponentNames[component]);
    values += fmt::format("const uint {} = {}; ", name,
                          is_forced(selector) ? forced(selector) : components(component));
    stores += assign(component, name) + "; ";
  }
  code.add("{{ {}{}{}}}", before, values, stores);
}

void Registers::store(const std::string& first, const Operand& mask, const Components& components,
                      const std::string& before) {
  write_each(mask, components, before, [&](unsigned component, const std::string& value) {
    return fmt::format("({})[{}] = {}", first, component, value);
  });
}

void Registers::write(const Operand& operand, const Components& components, const std::string& before) {
  const Bank bank = operand.bank;
  if (bank != Bank::Temporary && bank != Bank::Indexed && bank != Bank::Global && bank != Bank::Output)
    statement().fail(fmt::format("'{}' cannot write to {}", statement().opcode, operand.name));
  const std::string place = place_of(operand);
  if (bank == Bank::Global || bank == Bank::Output) written.insert(operand.name);
  if (bank == Bank::Global) {
    store("(global uint*)&" + place, operand, components, before);
    return;
  }
  if (bank == Bank::Output) {
    write_each(operand, components, before, [&](unsigned component, const std::string& value) {
      return defers_outputs_ ? fmt::format("{0}_value.{1} = {2}; {0}_written.{1} = 1", place,
                                           kComponentNames[component], value)
                             : fmt::format("PUT({0}, {0}_layout, {1}, {2})", place, component, value);
    });
    return;
  }
  std::string letters;
  std::vector<std::string> values;
  for (unsigned component = 0; component < kComponents; ++component) {
    const char selector = operand.components.at(component);
    if (selector == '_') continue;
    letters += kComponentNames[component];
    values.push_back(is_forced(selector) ? forced(selector) : components(component));
  }
  if (letters.empty()) return;
  for (const char letter : letters) unwritten.write(operand.name, letter);
  const std::string assignment =
      fmt::format("{}{} = (uint{})({});", place, letters.size() == kComponents ? "" : '.' + letters,
                  letters.size() == 1 ? "" : std::to_string(letters.size()), fmt::join(values, ", "));
  code.add("{}", before.empty() ? assignment : fmt::format("{{ {}{} }}", before, assignment));
}

void Registers::flush_outputs() {
  for (const std::string& name : written) {
    for (unsigned component = 0; defers_outputs_ && name != "g" && component < kComponents; ++component)
      code.add("if ({0}_written.{1}) PUT({0}, {0}_layout, {2}, {0}_value.{1});", name,
               kComponentNames[component], component);
  }
}

}  // namespace kernscope::core::il
