#include "model/languages/il/instructions.hpp"

#include <algorithm>
#include <bit>
#include <cctype>

#include "model/languages/il/opcodes.hpp"
#include "model/support/text.hpp"
#include "model/types/number.hpp"

namespace kernscope::core::il {
namespace {

class ArithmeticWriter {
 public:
  explicit ArithmeticWriter(Registers& registers)
      : registers_(registers), statement_(registers.statement()), form_(arithmetic_of(statement_.opcode)) {
    const bool gives_floats = (form_.result == 'f' || form_.result == 'b') && form_.name != "transpose";
    statement_.allow(
        trimmed(fmt::format("{} {}", form_.options, gives_floats ? "x2 x4 x8 d2 d4 d8 sat" : "")));
    statement_.need_operands(1 + form_.sources.size());
    for (std::size_t operand = 1; operand < statement_.operands.size(); ++operand)
      sources_.push_back(registers.source(operand));
    registers.has_doubles |= form_.result == 'd';
  }

  void run() && {
    if (form_.name == "transpose") {
      transpose();
    } else if (form_.name == "dfrexp") {
      split_double();
    } else {
      compute();
    }
  }

 private:
  void compute() {
    const Operand destination = registers_.destination();
    if (form_.reads == Arithmetic::Reads::OwnComponent && !form_.name.starts_with("dp")) {
      registers_.write(destination, [&](unsigned component) {
        return bits_of(form_.name == "cmov" ? moved_if(destination, component) : value_at(component),
                       component);
      });
      return;
    }
    const std::string value =
        form_.code.empty() ? dot_product() : value_at(form_.reads == Arithmetic::Reads::ComponentW ? 3 : 0);
    registers_.write(
        destination, [&](unsigned component) { return bits_of("result", component); },
        fmt::format("const {} result = {}; ", form_.result == 'd' ? "double" : "float", value));
  }

  std::string read(std::size_t source, unsigned component) {
    if (source >= sources_.size()) return "";
    // Both words of a double come from one operation.
    return registers_.read(sources_[source], form_.result == 'd' ? component & 2U : component,
                           form_.sources[source]);
  }

  [[nodiscard]] std::string_view product() const { return statement_.has("ieee") ? "IEEE_MUL" : "MUL"; }

  [[nodiscard]] std::string compared_value() const {
    const Option* option = find_named(statement_.options, "cmpval");
    const std::optional<Number> number = option != nullptr && option->arguments.size() == 1
                                             ? parse_number(option->arguments.front())
                                             : std::nullopt;
    if (!number) statement_.fail("'cmp' needs a number to compare with, as in _cmpval(0.0)");
    return fmt::format("{:#x}u", std::bit_cast<std::uint32_t>(static_cast<float>(to_double(*number))));
  }

  std::string value_at(unsigned component) {
    const std::array operands{read(0, component), read(1, component), read(2, component)};
    const bool compares = form_.options.starts_with("relop");
    std::string value =
        fmt::format(fmt::runtime(form_.code), operands[0], operands[1], operands[2],
                    fmt::arg("mul", product()), fmt::arg("test", compares ? test_of(statement_) : ""),
                    fmt::arg("value", form_.name == "cmp" ? compared_value() : ""));
    if (!statement_.has("zeroop")) return value;
    const std::string at_zero = statement_.choice("zeroop", "zero fltmax infinity inf_else_max");
    if (at_zero.starts_with("inf")) return value;
    // 0/0 has no sign of its own to keep.
    const std::string sign =
        form_.name == "div" ? fmt::format("as_float(as_uint({}) ^ as_uint({}))", operands[0], operands[1])
                            : value;
    return fmt::format("select({}, {}, {} == 0.0f)", value,
                       at_zero == "zero" ? "0.0f" : fmt::format("copysign(FLT_MAX, {})", sign),
                       operands.at(sources_.size() - 1));
  }

  std::string dot_product() {
    std::vector<std::string> terms(form_.name.back() - '0');
    for (unsigned component = 0; component < terms.size(); ++component) {
      const std::string left = read(0, component);
      terms[component] = fmt::format("{}({}, {})", product(), left, read(1, component));
    }
    return fmt::format("{}", fmt::join(terms, " + "));
  }

  std::string moved_if(Operand destination, unsigned component) {
    if (destination.bank != Bank::Temporary && destination.bank != Bank::Indexed)
      statement_.fail("'cmov' keeps lanes of its destination, which must be a temporary register");
    std::ranges::copy(kComponentNames, destination.components.begin());
    const std::array operands{read(0, component), read(1, component)};
    // Keeping a component is no use of it.
    registers_.unwritten.write(destination.name, kComponentNames[component]);
    return fmt::format("select({}, {}, SIZE({}))", registers_.read(destination, component, 'b'), operands[1],
                       operands[0]);
  }

  [[nodiscard]] std::string bits_of(const std::string& value, unsigned component) const {
    if (form_.result == 'c') return fmt::format("0u - (uint)({})", value);
    if (form_.result == 'd') return fmt::format("as_uint2({}).{}", value, kComponentNames[component % 2]);
    const std::string real = form_.result == 'b' ? fmt::format("as_float({})", value) : value;
    std::string scaled = real;
    for (const Option& option : statement_.options) {
      if (is_among(option.name, "x2 x4 x8 d2 d4 d8"))
        scaled =
            fmt::format("({}) {} {}.0f", scaled, option.name.front() == 'x' ? '*' : '/', option.name.back());
    }
    if (statement_.has("sat")) scaled = fmt::format("fmin(fmax({}, 0.0f), 1.0f)", scaled);
    const bool is_bits = form_.result == 'u' || (form_.result == 'b' && scaled == real);
    return is_bits ? value : fmt::format("as_uint({})", scaled);
  }

  static Operand further(Operand operand, unsigned step) {
    operand.name = fmt::format("r{}", operand.number + step);
    return operand;
  }

  void transpose() {
    const Operand destination = registers_.destination();
    if (destination.bank != Bank::Temporary || sources_.front().bank != Bank::Temporary)
      statement_.fail("'transpose' works on four temporary registers");
    registers_.code.add("{{");
    for (unsigned row = 0; row < kComponents; ++row) {
      std::vector<std::string> components(kComponents);
      for (unsigned component = 0; component < kComponents; ++component)
        components[component] = registers_.read(further(sources_.front(), row), component, 'b');
      registers_.code.add("const uint4 row{} = (uint4)({});", row, fmt::join(components, ", "));
    }
    for (unsigned column = 0; column < kComponents; ++column) {
      registers_.write(further(destination, column),
                       [&](unsigned row) { return fmt::format("row{}.{}", row, kComponentNames[column]); });
    }
    registers_.code.add("}}");
  }

  void split_double() {
    constexpr auto kParts =
        std::to_array<const char*>({"0u", "as_uint(exponent)", "fraction.x", "fraction.y"});
    registers_.write(
        registers_.destination(), [&](unsigned component) { return kParts.at(component); },
        fmt::format("int exponent; const uint2 fraction = as_uint2(frexp({}, &exponent)); ", read(0, 0)));
  }

  Registers& registers_;
  const Statement& statement_;
  const Arithmetic& form_;
  std::vector<Operand> sources_;
};

}  // namespace

void write_arithmetic(Registers& registers) { ArithmeticWriter(registers).run(); }

std::string test_of(const Statement& statement) {
  std::string relation = statement.choice("relop", "eq ne lt le gt ge");
  std::ranges::transform(relation, relation.begin(),
                         [](unsigned char letter) { return std::toupper(letter); });
  return "TEST_" + relation;
}

}  // namespace kernscope::core::il
