#include "model/array.hpp"

#include <fmt/format.h>

#include "model/error.hpp"

namespace kernscope {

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

std::string ArrayType::subscript(std::uint64_t component) const {
  std::string text = element.width == 1 ? "" : fmt::format(".s{:x}", component % element.stored_width());
  std::uint64_t index = component / element.stored_width();
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    text.insert(0, fmt::format("[{}]", index % shape[axis]));
    index /= shape[axis];
  }
  return text;
}

}  // namespace kernscope
