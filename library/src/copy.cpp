#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "kernscope/v1/operations.hpp"
#include "library/src/elementwise.hpp"

namespace kernscope::v1::detail {
namespace {

/// In a struct, since the emulator lets a struct's copy carry never-written values along.
Event copy_with_strides(const ArrayState& to, const ArrayState& from, const Submit& how) {
  const std::size_t word = std::min<std::size_t>(std::size_t{1} << std::countr_zero(to.type.size), 8);
  Elementwise copy("copy", to.shape);
  copy.kernel.typedefs = {
      {"element_t", fmt::format("struct {{ {} words[{}]; }}", Type{Type::Kind::Unsigned, word}.name(),
                                to.type.size / word)}};
  copy.add("to", "element_t", to);
  copy.add("from", "element_t", from);
  return std::move(copy).launch("  to[to_at] = from[from_at];", how);
}

}  // namespace

Event copy(const AnyArray& to, const AnyArray& from, const Submit& how) {
  const ArrayState& target = *state_of(to);
  const ArrayState& source = *state_of(from);
  check_same_backend(source.backend, "the source", target.backend, "the target");
  if (target.shape != source.shape) {
    throw InputError(
        fmt::format("cannot copy shape {} to shape {}", to_text(source.shape), to_text(target.shape)));
  }
  if (target.memory == source.memory) {
    const AnyArray between = allocate(to.backend(), target.type, target.shape, false);
    Submit second = how;
    second.after = {copy(between, from, how)};
    return copy(to, between, second);
  }
  const bool is_packed = (target.is_row_major() && source.is_row_major()) ||
                         (target.is_column_major() && source.is_column_major());
  if (!is_packed) return copy_with_strides(target, source, how);
  return submit_copy(
      target.backend, how, "copy", {target.memory->id(), source.memory->id()},
      [to = target.memory, to_offset = target.offset, from = source.memory, from_offset = source.offset,
       size = target.bytes()](Engine&) { to->copy(to_offset, *from, from_offset, size); });
}

AnyArray transpose(const AnyArray& array, const std::vector<int>& axes, const Submit& how) {
  const AnyArray view = permuted(array, axes);
  AnyArray result = allocate(array.backend(), array.type(), view.shape(), false);
  copy(result, view, labelled(how, "transpose"));
  return result;
}

}  // namespace kernscope::v1::detail
