#include "emulator/debugger/expression/operators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <compare>

namespace kernscope::core::emulator::debug {
namespace {

enum class Operator : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  Equal,
  Unequal,
  Less,
  AtMost,
  Greater,
  AtLeast,
};

// In the order of the enumeration.
constexpr auto kSigns = std::to_array<std::string_view>(
    {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="});

bool is_pointer(const Term& term) { return term.type->kind == Kind::Pointer; }

void need_value(const Term& term, std::string_view sign) {
  if (!term.value) throw InputError(fmt::format("'{}' cannot be used on a {}", sign, term.type->name));
}

Scalar promoted(Scalar scalar) { return size_of(scalar) < 4 && !is_float(scalar) ? Scalar::I32 : scalar; }

/// Scalar lists its types by rank.
Scalar common_scalar(const Term& left, const Term& right) {
  if (left.components() > 1 && right.components() > 1 &&
      (left.components() != right.components() || left.type->scalar != right.type->scalar)) {
    throw InputError(fmt::format("a {} and a {} cannot be combined", left.type->name, right.type->name));
  }
  const Scalar highest = std::max(promoted(left.type->scalar), promoted(right.type->scalar));
  if (left.components() == right.components()) return left.components() > 1 ? left.type->scalar : highest;
  const Scalar of_vector = (left.components() > 1 ? left : right).type->scalar;
  return is_float(highest) && !is_float(of_vector) ? highest : of_vector;
}

const DebugType& with_components(TypeTable& types, Scalar scalar, unsigned components) {
  return components == 1 ? types.number(scalar) : types.vector_of(types.number(scalar), components);
}

auto converted(const Term& term, Scalar to) -> decltype(term.value) {
  if (term.type->scalar == to) return term.value;
  return [to, from = term.type->scalar, value = term.value](const Viewpoint& view, unsigned component) {
    return convert(value(view, component), from, to);
  };
}

Written both(const Datum& a, const Datum& b) {
  return a.is_written() && b.is_written() ? Written::Wholly : Written::Never;
}

double real_result(Operator which, double a, double b) {
  switch (which) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    default: return a / b;
  }
}

std::uint64_t quotient(Operator which, std::uint64_t a, std::uint64_t b, bool is_signed) {
  if (b == 0) throw InputError("division by zero");
  const bool divides = which == Operator::Divide;
  if (!is_signed) return divides ? a / b : a % b;
  if (b == UINT64_MAX) return divides ? -a : 0;
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  return static_cast<std::uint64_t>(divides ? signed_a / signed_b : signed_a % signed_b);
}

std::uint64_t integer_result(Operator which, std::uint64_t a, std::uint64_t b, Scalar scalar) {
  const std::uint64_t distance = b % (8 * size_of(scalar));
  switch (which) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    case Operator::And: return a & b;
    case Operator::Or: return a | b;
    case Operator::Xor: return a ^ b;
    case Operator::ShiftLeft: return a << distance;
    case Operator::ShiftRight:
      return is_signed_integer(scalar) ? static_cast<std::uint64_t>(static_cast<std::int64_t>(a) >> distance)
                                       : a >> distance;
    default: return quotient(which, a, b, is_signed_integer(scalar));
  }
}

bool holds(Operator which, std::partial_ordering order) {
  switch (which) {
    case Operator::Equal: return std::is_eq(order);
    case Operator::Unequal: return !std::is_eq(order);
    case Operator::Less: return std::is_lt(order);
    case Operator::AtMost: return std::is_lteq(order);
    case Operator::Greater: return std::is_gt(order);
    default: return std::is_gteq(order);
  }
}

Term comparison(TypeTable& types, Operator which, const Term& left, const Term& right) {
  const Scalar scalar = common_scalar(left, right);
  const unsigned components = std::max(left.components(), right.components());
  return {&with_components(types, components == 1 ? Scalar::I32 : integer_of_size(size_of(scalar), true),
                           components),
          [which, truth = components == 1 ? 1 : UINT64_MAX, floats = is_float(scalar),
           signs = is_signed_integer(scalar), first = converted(left, scalar),
           second = converted(right, scalar)](const Viewpoint& view, unsigned component) {
            const Datum a = first(view, component);
            const Datum b = second(view, component);
            std::partial_ordering order = a.bits <=> b.bits;
            if (signs) order = static_cast<std::int64_t>(a.bits) <=> static_cast<std::int64_t>(b.bits);
            if (floats) order = a.real() <=> b.real();
            return Datum{holds(which, order) ? truth : 0, both(a, b)};
          }};
}

Term arithmetic(TypeTable& types, Operator which, const Term& left, const Term& right) {
  const Scalar common = common_scalar(left, right);
  if (is_float(common) && which > Operator::Divide)
    throw InputError(fmt::format("'{}' needs integers", kSigns.at(static_cast<std::size_t>(which))));
  const unsigned components = std::max(left.components(), right.components());
  const Scalar scalar =
      which >= Operator::ShiftLeft && components == 1 ? promoted(left.type->scalar) : common;
  return {&with_components(types, scalar, components),
          [which, scalar, first = converted(left, scalar), second = converted(right, scalar)](
              const Viewpoint& view, unsigned component) {
            const Datum a = first(view, component);
            const Datum b = second(view, component);
            if (both(a, b) != Written::Wholly) return Datum{0, Written::Never};
            if (is_float(scalar))
              return convert(Datum::of(real_result(which, a.real(), b.real())), Scalar::F64, scalar);
            return convert({integer_result(which, a.bits, b.bits, scalar)}, scalar, scalar);
          }};
}

Term pointer_arithmetic(TypeTable& types, Operator which, const Term& left, const Term& right) {
  const DebugType& wide = types.number(Scalar::I64);
  const Term& pointer = is_pointer(left) ? left : right;
  const Term& other = is_pointer(left) ? right : left;
  const Term size = constant_term(wide, {std::max<std::uint64_t>(pointer.type->element->size, 1)});
  if (which == Operator::Subtract && is_pointer(left) && is_pointer(right)) {
    const Term bytes = arithmetic(types, which, cast(types, wide, left), cast(types, wide, right));
    return arithmetic(types, Operator::Divide, bytes, size);
  }
  const bool moves = which == Operator::Add || (which == Operator::Subtract && is_pointer(left));
  if (!moves || is_pointer(other) || !other.type->is_scalar() || is_float(other.type->scalar)) {
    throw InputError(fmt::format("'{}' cannot be used on a {} and a {}",
                                 kSigns.at(static_cast<std::size_t>(which)), left.type->name,
                                 right.type->name));
  }
  const Term bytes = arithmetic(types, Operator::Multiply, cast(types, wide, other), size);
  return {pointer.type, arithmetic(types, which, cast(types, wide, pointer), bytes).value};
}

Term logical(TypeTable& types, bool is_and, const Term& left, const Term& right) {
  return {&types.number(Scalar::I32),
          [is_and, first = condition_from(types, left).value, second = condition_from(types, right).value](
              const Viewpoint& view, unsigned) {
            const Datum a = first(view, 0);
            return !a.is_written() || (a.bits != 0) != is_and ? a : second(view, 0);
          }};
}

}  // namespace

Term condition_from(TypeTable& types, const Term& term) {
  const Term plain = decayed(types, term);
  if (!plain.type->is_scalar())
    throw InputError(fmt::format("a {} is neither true nor false", term.type->name));
  return {&types.boolean(),
          [scalar = plain.type->scalar, value = plain.value](const Viewpoint& view, unsigned) {
            const Datum datum = value(view, 0);
            return Datum{is_true(datum, scalar) ? 1U : 0U, datum.written};
          }};
}

Term unary(TypeTable& types, char sign, const Term& operand) {
  need_value(decayed(types, operand), {&sign, 1});
  const DebugType& integer = types.number(Scalar::I32);
  if (sign == '!') return binary(types, "==", operand, constant_term(integer, {0}));
  if (sign == '~') return binary(types, "^", operand, constant_term(integer, {UINT64_MAX}));
  // Unlike a subtraction from 0, this gives -0.0.
  return binary(types, "*", operand, constant_term(integer, {sign == '-' ? UINT64_MAX : 1}));
}

Term binary(TypeTable& types, std::string_view sign, const Term& left, const Term& right) {
  if (sign == "&&" || sign == "||") return logical(types, sign == "&&", left, right);
  const Term first = decayed(types, left);
  const Term second = decayed(types, right);
  need_value(first, sign);
  need_value(second, sign);
  const auto which = static_cast<Operator>(std::ranges::find(kSigns, sign) - kSigns.begin());
  if (which >= Operator::Equal) return comparison(types, which, first, second);
  return is_pointer(first) || is_pointer(second) ? pointer_arithmetic(types, which, first, second)
                                                 : arithmetic(types, which, first, second);
}

Term conditional(TypeTable& types, const Term& condition, const Term& chosen, const Term& other) {
  const Term first = decayed(types, chosen);
  const Term second = decayed(types, other);
  need_value(first, "?:");
  need_value(second, "?:");
  const Scalar scalar = common_scalar(first, second);
  const DebugType* type = &with_components(types, scalar, std::max(first.components(), second.components()));
  if (is_pointer(first) || is_pointer(second)) type = is_pointer(first) ? first.type : second.type;
  return {type, [test = condition_from(types, condition).value, a = converted(first, type->scalar),
                 b = converted(second, type->scalar)](const Viewpoint& view, unsigned component) {
            const Datum choice = test(view, 0);
            if (!choice.is_written()) return choice;
            return choice.bits != 0 ? a(view, component) : b(view, component);
          }};
}

Term cast(TypeTable& types, const DebugType& type, const Term& operand) {
  const Term plain = decayed(types, operand);
  const Term result{&type};
  const bool fits = plain.value && (type.is_scalar() || type.kind == Kind::Vector) &&
                    (plain.components() == 1 || plain.components() == result.components()) &&
                    (type.kind != Kind::Pointer || !is_float(plain.type->scalar));
  if (!fits) throw InputError(fmt::format("a {} cannot be converted to a {}", operand.type->name, type.name));
  return {&type,
          type.kind == Kind::Bool ? condition_from(types, plain).value : converted(plain, type.scalar)};
}

Term reinterpreted(const DebugType& type, const Term& operand) {
  if (!operand.value || type.size != operand.type->size)
    throw InputError(fmt::format("a {} does not have the size of a {}", operand.type->name, type.name));
  return {&type, [operand, scalar = type.scalar](const Viewpoint& view, unsigned component) {
            Bytes stored(operand.type->size);
            const std::uint64_t from = size_of(operand.type->scalar);
            const std::uint64_t start = component * size_of(scalar) % stored.size();
            Written written = Written::Wholly;
            for (unsigned part = start / from;
                 part < operand.components() && part * from < start + size_of(scalar); ++part) {
              const Datum datum = operand.value(view, part);
              encode(operand.type->scalar, datum, &stored[part * from]);
              written = std::max(written, datum.written);
            }
            return Datum{decode(scalar, &stored[start]).bits, written};
          }};
}

Term vector_from(TypeTable& types, const DebugType& type, const std::vector<Term>& parts) {
  if (parts.size() == 1) return cast(types, type, parts.front());
  std::vector<std::pair<decltype(Term::value), unsigned>> components;
  for (const Term& part : parts) {
    need_value(part, ",");
    for (unsigned component = 0; component < part.components(); ++component)
      components.emplace_back(converted(part, type.scalar), component);
  }
  if (components.size() != type.count)
    throw InputError(fmt::format("a {} has {} components, not {}", type.name, type.count, components.size()));
  return {&type, [components](const Viewpoint& view, unsigned component) {
            return components[component].first(view, components[component].second);
          }};
}

}  // namespace kernscope::core::emulator::debug
