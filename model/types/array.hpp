#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model/types/element_type.hpp"

namespace kernscope::core {

using Bytes = std::vector<std::byte>;

/// Row-major: the last index is the fastest.
using Shape = std::vector<std::uint64_t>;

/// 256 GiB. A device address keeps twice this much room on each side of a buffer's start.
inline constexpr std::uint64_t kMaxBufferBytes = std::uint64_t{1} << 38;

struct ArrayType {
  ElementType element;
  Shape shape;

  /// Throws InputError above kMaxBufferBytes.
  [[nodiscard]] std::uint64_t bytes() const;
  /// Stored scalars, a 3-vector's padding included.
  [[nodiscard]] std::uint64_t components() const { return bytes() / size_of(element.scalar); }
  /// A stored component's position on each axis, and then in its vector, if the elements are vectors.
  [[nodiscard]] Shape index_of(std::uint64_t component) const;
  /// How a stored component is written after the array's name: "[2][5]" or "[7].s1".
  [[nodiscard]] std::string subscript(std::uint64_t component) const;

  bool operator==(const ArrayType&) const = default;
};

/// An array in host memory.
struct Array {
  ArrayType type;
  Bytes data;
};

}  // namespace kernscope::core
