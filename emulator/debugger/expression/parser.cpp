#include "emulator/debugger/expression/parser.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/debugger/expression/builtins.hpp"
#include "emulator/debugger/expression/operators.hpp"
#include "emulator/debugger/expression/tokens.hpp"
#include "model/source/c_operators.hpp"

namespace kernscope::core::emulator::debug {
namespace {

/// C's order, with gdb's @ between the shifts and the sums.
unsigned strength_of(std::string_view sign) {
  return sign == "@" ? 2 * precedence_of("+") - 1 : 2 * precedence_of(sign);
}

constexpr auto kQualifiers =
    std::to_array<std::string_view>({"const", "volatile", "global", "local", "constant", "private",
                                     "__global", "__local", "__constant", "__private"});

class Parser {
 public:
  Parser(std::string_view text, const Names& names, TypeTable& types)
      : tokens_(split_expression(text)), names_(names), types_(types) {}

  Term whole() {
    if (tokens_.empty()) throw InputError("an expression is needed");
    Term term = expression();
    if (next_ < tokens_.size()) fail("an operator");
    return term;
  }

 private:
  [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : "";
  }

  bool take(std::string_view token) {
    if (peek() != token) return false;
    ++next_;
    return true;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    if (peek() == "=" || peek() == "++" || peek() == "--")
      throw InputError(
          fmt::format("'{}' would change a value, which only 'set' does; to compare, use ==", peek()));
    throw InputError(fmt::format("expected {} {}", expected,
                                 peek().empty() ? "at the end" : fmt::format("before '{}'", peek())));
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("'{}'", token));
  }

  std::string word() {
    if (!is_word(peek())) fail("a name");
    return std::string(tokens_[next_++]);
  }

  Term expression() {
    Term condition = operation(0);
    if (!take("?")) return condition;
    const Term chosen = expression();
    expect(":");
    return conditional(types_, condition, chosen, expression());
  }

  std::uint64_t constant_count(const Term& count) const {
    try {
      return cast(types_, types_.number(Scalar::I64), count).value({names_.engine}, 0).bits;
    } catch (const InputError&) {
      throw InputError("the count after @ must be a constant");
    }
  }

  Term operation(unsigned weakest) {
    Term left = prefixed();
    while (strength_of(peek()) > weakest) {
      const std::string_view sign = tokens_[next_++];
      const Term right = operation(strength_of(sign));
      left = sign == "@" ? repeated(types_, left, constant_count(right)) : binary(types_, sign, left, right);
    }
    return left;
  }

  /// Takes "(TYPE)" if that comes next.
  const DebugType* bracketed_type() {
    if (peek() != "(") return nullptr;
    std::string name;
    std::size_t ahead = 1;
    for (; is_word(peek(ahead)); ++ahead) {
      if (std::ranges::count(kQualifiers, peek(ahead)) == 0)
        name += (name.empty() ? "" : " ") + std::string(peek(ahead));
    }
    const DebugType* type = name.empty() ? nullptr : names_.find_type(types_, name);
    if (type == nullptr || names_.find(types_, name)) return nullptr;
    for (; peek(ahead) == "*"; ++ahead) type = &types_.pointer_to(*type);
    next_ += ahead;
    expect(")");
    return type;
  }

  std::vector<Term> arguments() {
    std::vector<Term> terms;
    while (!take(")")) {
      if (!terms.empty() && !take(",")) fail("',' or ')'");
      terms.push_back(expression());
    }
    return terms;
  }

  Term prefixed() {
    for (const std::string_view sign : {"-", "+", "!", "~"}) {
      if (take(sign)) return unary(types_, sign.front(), prefixed());
    }
    if (take("*")) return dereferenced(types_, prefixed());
    if (take("&")) return address_of(types_, prefixed());
    if (take("sizeof")) {
      const DebugType* type = bracketed_type();
      return constant_term(types_.number(Scalar::U64), {(type != nullptr ? type : prefixed().type)->size});
    }
    const DebugType* type = bracketed_type();
    if (type == nullptr) return with_suffixes(primary());
    if (type->kind == DebugType::Kind::Vector && take("("))
      return with_suffixes(vector_from(types_, *type, arguments()));
    return cast(types_, *type, prefixed());
  }

  Term with_suffixes(Term term) {
    for (;;) {
      if (take("[")) {
        term = element_of(types_, term, expression());
        expect("]");
      } else if (take(".")) {
        term = member_of(types_, term, word());
      } else if (take("->")) {
        const Term record = dereferenced(types_, term);
        term = member_of(types_, record, word());
      } else {
        return term;
      }
    }
  }

  Term primary() {
    if (take("(")) {
      Term inner = expression();
      expect(")");
      return inner;
    }
    if (std::optional<Term> literal = literal_of(types_, peek())) {
      ++next_;
      return *std::move(literal);
    }
    const bool is_global = take("::");
    // A buffer's name may hold anything but a backslash.
    if (is_global && peek().size() > 2 && peek().starts_with('\\')) {
      const std::string_view quoted = tokens_[next_++];
      return named(std::string(quoted.substr(1, quoted.size() - 2)), true);
    }
    std::string name = take("%") ? "%" : "";
    if (!is_word(peek())) fail("a value");
    name += word();
    while (take("::")) name += "::" + word();
    if (take("(")) return builtin_call(types_, name, arguments());
    return named(name, is_global);
  }

  [[nodiscard]] std::size_t subscripts_ahead() const {
    std::size_t count = 0;
    int depth = 0;
    for (std::size_t ahead = 0; !peek(ahead).empty() && (depth > 0 || peek(ahead) == "["); ++ahead) {
      if (peek(ahead) == "[" && depth++ == 0) ++count;
      if (peek(ahead) == "]") --depth;
    }
    return count;
  }

  Term named(const std::string& name, bool is_global) {
    std::optional<Term> found = is_global ? names_.find_global(types_, name) : names_.find(types_, name);
    if (!found) throw InputError(names_.complaint(name));
    // Findings and diffs name an element by its buffer's axes, where C would allow only one subscript.
    const bool is_flat = found->type->element != nullptr && found->type->element->is_scalar() &&
                         found->type->element->kind != DebugType::Kind::Pointer;
    if (auto shaped = is_flat && subscripts_ahead() > 1
                          ? names_.find_with_axes(types_, name, subscripts_ahead())
                          : std::nullopt)
      return *std::move(shaped);
    return *std::move(found);
  }

  std::vector<std::string_view> tokens_;
  std::size_t next_ = 0;
  const Names& names_;
  TypeTable& types_;
};

}  // namespace

Expression parse_expression(std::string_view text, const Names& names) {
  Expression expression{std::make_shared<TypeTable>()};
  expression.term = Parser(text, names, *expression.types).whole();
  return expression;
}

std::string as_operand(const std::string& text) {
  const std::size_t start = text.starts_with('%') ? 1 : 0;
  return text.find_first_of(" +-*/%&|^!~<>=?@(", start) == std::string::npos ? text : '(' + text + ')';
}

Expression parse_condition(std::string_view text, const Names& names) {
  Expression expression = parse_expression(text, names);
  expression.term = condition_from(*expression.types, expression.term);
  return expression;
}

}  // namespace kernscope::core::emulator::debug
