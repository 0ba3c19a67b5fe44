#include "emulator/abi/element_text.hpp"

#include <fmt/format.h>

#include "model/support/text.hpp"
#include "model/types/number.hpp"

namespace kernscope::core::emulator {
namespace {

Integer floor_divide(Integer value, std::uint64_t divisor) {
  return (value >= 0 ? value : value - divisor + 1) / divisor;
}

std::string subscript(const Shape& shape, Integer index) {
  std::string text;
  for (std::size_t axis = shape.size(); axis-- > 1;) {
    const Integer outer = floor_divide(index, std::max<std::uint64_t>(shape[axis], 1));
    text.insert(0, fmt::format("[{}]", index - outer * shape[axis]));
    index = outer;
  }
  return fmt::format("[{}]{}", index, text);
}

}  // namespace

std::string element_text(const Declaration& array, std::int64_t offset, std::uint64_t size) {
  const Integer first = floor_divide(offset, array.element_size);
  const Integer last = floor_divide(Integer{offset} + size - 1, array.element_size);
  if (first < last) {
    if (array.shape.size() <= 1) return fmt::format("{}[{}..{}]", array.name, first, last);
    return fmt::format("{0}{1} to {0}{2}", array.name, subscript(array.shape, first),
                       subscript(array.shape, last));
  }
  std::string element =
      array.is_scalar && first == 0 ? array.name : array.name + subscript(array.shape, first);
  if (size == array.element_size) return element;
  return fmt::format("{} ({} at offset {})", element, counted(size, "byte"),
                     offset - first * array.element_size);
}

std::string extent_text(const Declaration& array, std::uint64_t size) {
  const std::uint64_t count = size / array.element_size;
  if (count == 0) return counted(size, "byte");
  std::string noun = array.element_name;
  if (count != 1) noun = noun == "half" ? "halves" : noun + "s";
  if (array.shape.size() > 1) return fmt::format("{} {}", fmt::join(array.shape, "x"), noun);
  const std::string whole = fmt::format("{} {}", count, noun);
  const std::uint64_t rest = size % array.element_size;
  return rest == 0 ? whole : fmt::format("{} and {}", whole, counted(rest, "byte"));
}

std::string_view verb_of(AccessKind kind) {
  if (kind == AccessKind::AtomicUpdate) return "atomically updates";
  return writes(kind) ? "writes" : "reads";
}

std::vector<Note> declaration_notes(const Declaration& declaration) {
  if (declaration.where.file.empty()) return {};
  return {{declaration.where, fmt::format("'{}' is declared here", declaration.name)}};
}

}  // namespace kernscope::core::emulator
