#include <fmt/format.h>

#include "kernscope/v1/operations.hpp"
#include "library/src/elementwise.hpp"

namespace kernscope::v1::detail {
namespace {

/// Few enough that rounding errors stay small, and that a long axis still gives a GPU work.
constexpr std::uint64_t kTermsInPass = 32;

constexpr const char* kBody = R"(  total_t total = NEW(0, 0);
  for (long k = i${last}; k < length; k += parts) total = ADD(total, from[from_at + (k - i${last}) * step]);
  to[to_at] = total;)";

/// Sums the last axis down to a few interleaved partial sums.
AnyArray shorten(const AnyArray& array, const Submit& how) {
  const ArrayState& from = *state_of(array);
  Shape shape = from.shape;
  shape.back() = (shape.back() - 1) / kTermsInPass + 1;
  AnyArray result = allocate(array.backend(), from.type, shape, false);
  // Unsigned, because only then is wrapping defined.
  const Type total =
      from.type.kind == Type::Kind::Signed ? Type{Type::Kind::Unsigned, from.type.size} : from.type;

  Elementwise pass("sum_axis", shape);
  pass.kernel.typedefs = {{"total_t", total.name()}};
  pass.kernel.substitutions = {{"last", shape.size() - 1}};
  pass.add("to", from.type.name(), *state_of(result));
  pass.add("from", from.type.name(), from);
  pass.add("length", static_cast<std::int64_t>(from.shape.back()));
  pass.add("parts", static_cast<std::int64_t>(shape.back()));
  pass.add("step", from.strides.back());
  std::move(pass).launch(kBody, how);
  return result;
}

}  // namespace

AnyArray sum(const AnyArray& array, int axis, const Submit& how) {
  const Type type = array.type();
  if (type.kind == Type::Kind::Struct || type.width != 1 || component_type(type) == type_of<Half>())
    throw InputError(fmt::format("cannot sum {}; convert or view it as another type first", type.name()));
  AnyArray rest = with_axis_last(array, checked_axis(*state_of(array), axis));
  Shape shape = rest.shape();
  shape.pop_back();
  if (array.size() == 0) return allocate(array.backend(), type, shape, true);
  do {
    rest = shorten(rest, labelled(how, "sum"));
  } while (rest.shape().back() > 1);
  return reshaped(rest, shape);
}

}  // namespace kernscope::v1::detail
