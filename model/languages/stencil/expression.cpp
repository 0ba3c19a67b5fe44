#include "model/languages/stencil/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "model/support/text.hpp"

namespace kernscope::core::stencil {
namespace {

// Within what OpenCL compilers take.
constexpr unsigned kMaxNesting = 48;
constexpr unsigned kMaxOperands = 2048;

struct BuiltIn {
  std::string_view name;
  Kind kind;
  unsigned arguments = 0;  ///< With none it is a constant of the offset.
  std::size_t axis = 0;
};

constexpr auto kBuiltIns = std::to_array<BuiltIn>({{"w", Kind::Weight},
                                                   {"dist", Kind::Distance},
                                                   {"manhattan", Kind::Manhattan},
                                                   {"o0", Kind::Axis, 0, 0},
                                                   {"o1", Kind::Axis, 0, 1},
                                                   {"o2", Kind::Axis, 0, 2},
                                                   {"abs", Kind::Abs, 1},
                                                   {"min", Kind::Min, 2},
                                                   {"max", Kind::Max, 2},
                                                   {"sqrt", Kind::Sqrt, 1},
                                                   {"exp", Kind::Exp, 1},
                                                   {"int", Kind::Int, 1}});

bool is_name_letter(unsigned char letter) {
  return letter < 0x80 && (std::isalnum(letter) != 0 || letter == '_');
}

bool starts_number(char letter) { return (letter >= '0' && letter <= '9') || letter == '.'; }

Expression combine(Kind kind, std::vector<Expression> operands) {
  const bool may_make_fraction = kind == Kind::Divide || kind == Kind::Sqrt || kind == Kind::Exp;
  const bool is_whole =
      kind == Kind::Int || (!may_make_fraction && std::ranges::all_of(operands, &Expression::is_whole));
  return {.kind = kind, .operands = std::move(operands), .is_whole = is_whole};
}

class Parser {
 public:
  Parser(const TomlValue& value, const Stencil& stencil, const Names& names, bool is_term)
      : value_(value), stencil_(stencil), names_(names), is_term_(is_term), text_(value.text()) {}

  Expression run() && {
    Expression result = sum();
    if (!rest().empty()) unexpected("an operator");
    return result;
  }

 private:
  std::string_view rest() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return std::string_view(text_).substr(at_);
  }

  [[noreturn]] void fail(const std::string& message) const {
    value_.fail(fmt::format("in '{}': {}", value_.key(), message));
  }

  [[noreturn]] void unexpected(std::string_view wanted) {
    fail(rest().empty() ? fmt::format("expected {} at the end", wanted)
                        : fmt::format("expected {} before '{}'", wanted, rest().substr(0, 24)));
  }

  bool accept(char symbol) {
    const bool is_next = rest().starts_with(symbol);
    at_ += is_next ? 1 : 0;
    return is_next;
  }

  void expect(char symbol) {
    if (!accept(symbol)) unexpected(fmt::format("'{}'", symbol));
  }

  std::string word() {
    const std::string_view from = rest();
    std::string found(from.begin(), std::ranges::find_if_not(from, is_name_letter));
    at_ += found.size();
    return found;
  }

  template <class Next>
  Expression chain(char first, Kind first_kind, char second, Kind second_kind, const Next& next) {
    Expression left = next();
    for (bool is_first = accept(first); is_first || accept(second); is_first = accept(first)) {
      std::vector<Expression> operands;
      operands.push_back(std::move(left));
      operands.push_back(next());
      left = combine(is_first ? first_kind : second_kind, std::move(operands));
    }
    return left;
  }

  Expression sum() {
    return chain('+', Kind::Add, '-', Kind::Subtract,
                 [&] { return chain('*', Kind::Multiply, '/', Kind::Divide, [&] { return operand(); }); });
  }

  Expression operand() {
    if (++nesting_ > kMaxNesting) fail(fmt::format("it nests more than {} deep", kMaxNesting));
    if (++operands_ > kMaxOperands) fail(fmt::format("it has more than {} operands", kMaxOperands));
    Expression result;
    if (accept('-')) {
      result = combine(Kind::Negate, {operand()});
    } else if (accept('+')) {
      result = operand();
    } else if (accept('(')) {
      result = sum();
      expect(')');
    } else {
      result = !rest().empty() && starts_number(rest().front()) ? number() : named();
    }
    --nesting_;
    return result;
  }

  Expression number() {
    const std::string_view from = rest();
    double value = 0;
    const auto [end, error] = std::from_chars(from.begin(), from.end(), value);
    if (error != std::errc()) unexpected("a number within range");
    const std::string_view digits(from.begin(), end);
    at_ += digits.size();
    return {.number = checked_number(value, stencil_.type, value_),
            .is_whole = digits.find_first_of(".eE") == std::string_view::npos};
  }

  Expression named() {
    const std::string name = word();
    if (name.empty()) unexpected("a number, a name or '('");
    if (const BuiltIn* known = find_named(kBuiltIns, name)) return built_in(*known);
    if (!names_.contains(name)) {
      std::vector<std::string> valid = names_of(kBuiltIns);
      for (const auto& [other, meaning] : names_) valid.push_back(other);
      fail(unknown_name("name", name, valid));
    }
    Expression result = names_.at(name);
    if (result.kind == Kind::Number) return result;
    expect('[');
    if (result.kind == Kind::Lookup) {
      result.operands.push_back(sum());
      if (!result.operands.front().is_whole)
        fail(fmt::format("the index of table '{0}' may have a fraction; write {0}[int(...)]", name));
    } else if (const std::string place = word(); place == "n") {
      need_neighbour(name + "[n]");
      result.kind = Kind::AtNeighbour;
    } else if (place != "p") {
      fail(fmt::format("a grid is read at the point, {0}[p], or at the neighbour, {0}[n]", name));
    }
    expect(']');
    return result;
  }

  void need_neighbour(std::string_view what) const {
    if (!is_term_) fail(fmt::format("{} belongs to a neighbour, and only a [[term]] has one", what));
  }

  Expression built_in(const BuiltIn& known) {
    if (known.arguments == 0) {
      need_neighbour(known.name);
      if (known.axis >= stencil_.rank)
        fail(fmt::format("a stencil of rank {} has no {}", stencil_.rank, known.name));
      return {.kind = known.kind,
              .index = known.axis,
              .is_whole = known.kind == Kind::Axis || known.kind == Kind::Manhattan};
    }
    expect('(');
    std::vector<Expression> arguments;
    do {
      arguments.push_back(sum());
    } while (accept(','));
    expect(')');
    if (arguments.size() != known.arguments)
      fail(fmt::format("{} takes {}, not {}", known.name, counted(known.arguments, "argument"),
                       arguments.size()));
    return combine(known.kind, std::move(arguments));
  }

  const TomlValue& value_;
  const Stencil& stencil_;
  const Names& names_;
  bool is_term_;
  std::string text_;
  std::size_t at_ = 0;
  unsigned nesting_ = 0;
  unsigned operands_ = 0;
};

}  // namespace

void define(Names& names, const std::string& name, Expression meaning, const TomlValue& place) {
  if (name.empty() || starts_number(name.front()) || !std::ranges::all_of(name, is_name_letter))
    place.fail(fmt::format("'{}' cannot be a name: use letters, digits and _, and no digit first", name));
  if (find_named(kBuiltIns, name) != nullptr || name == "out")
    place.fail(fmt::format("'{}' already has a meaning in every stencil; choose another name", name));
  if (!names.emplace(name, std::move(meaning)).second) place.fail(fmt::format("'{}' names two things", name));
}

double checked_number(double number, Scalar type, const TomlValue& place) {
  if (type == Scalar::F32 && std::isfinite(number) && std::isinf(static_cast<float>(number)))
    place.fail(fmt::format("{} is too large for f32", number));
  return number;
}

Expression parse_expression(const TomlValue& text, const Stencil& stencil, const Names& names, bool is_term) {
  return Parser(text, stencil, names, is_term).run();
}

}  // namespace kernscope::core::stencil
