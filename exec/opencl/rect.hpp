#pragma once

#include <cstdint>
#include <string_view>

#include "model/types/geometry.hpp"

namespace kernscope::core::exec::opencl {

/// Rows of bytes in slices, within some memory. A plain range is one row.
struct Rect {
  static Rect range(std::uint64_t offset, std::uint64_t size) { return {offset, {size, 1, 1}, size, size}; }
  /// From a call's arguments, in which a pitch of 0 leaves no gap. Refuses what describes no rectangle.
  static Rect at(const Size3& origin, const Size3& extent, std::uint64_t row_pitch,
                 std::uint64_t slice_pitch);

  [[nodiscard]] std::uint64_t rows() const { return extent[1] * extent[2]; }
  [[nodiscard]] std::uint64_t start_of(std::uint64_t row) const {
    return offset + row / extent[1] * slice_pitch + row % extent[1] * row_pitch;
  }
  /// Refuses unless it lies within this many bytes.
  void require_within(std::uint64_t size, std::string_view what) const;

  std::uint64_t offset = 0;
  Size3 extent{};  ///< Bytes, rows and slices.
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;
};

bool overlap(const Rect& a, const Rect& b);

/// Refuses a null pointer.
Size3 triple(const std::size_t* values, std::string_view what);

}  // namespace kernscope::core::exec::opencl
