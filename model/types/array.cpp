#include "model/types/array.hpp"

#include <fmt/format.h>

#include "model/support/error.hpp"

namespace kernscope::core {

std::uint64_t ArrayType::bytes() const {
  std::uint64_t total = element.size();
  for (const std::uint64_t extent : shape) {
    if (__builtin_mul_overflow(total, extent, &total) || total > kMaxBufferBytes) {
      throw InputError(fmt::format("{} of shape [{}] is larger than the limit of {} GiB for one buffer",
                                   element.name(), fmt::join(shape, ", "), kMaxBufferBytes >> 30));
    }
  }
  return total;
}

Shape ArrayType::index_of(std::uint64_t component) const {
  Shape index = shape;
  if (element.width != 1) index.push_back(element.stored_width());
  for (std::size_t axis = index.size(); axis-- > 0;) {
    const std::uint64_t extent = index[axis];
    index[axis] = component % extent;
    component /= extent;
  }
  return index;
}

std::string ArrayType::subscript(std::uint64_t component) const {
  const Shape index = index_of(component);
  std::string text;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) text += fmt::format("[{}]", index[axis]);
  return element.width == 1 ? text : fmt::format("{}.s{:x}", text, index.back());
}

}  // namespace kernscope::core
