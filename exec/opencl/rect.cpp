#include "exec/opencl/rect.hpp"

#include "exec/opencl/api.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::exec::opencl {
namespace {

/// Sums and products stop here, far beyond any memory, so that none wraps around.
constexpr std::uint64_t kBeyondAll = std::uint64_t{1} << 60;

std::uint64_t times(std::uint64_t a, std::uint64_t b) { return std::min(volume({a, b, 1}), kBeyondAll); }

}  // namespace

Rect Rect::at(const Size3& origin, const Size3& extent, std::uint64_t row_pitch, std::uint64_t slice_pitch) {
  require(volume(extent) != 0, CL_INVALID_VALUE, "the region, {}, is empty", format_size(extent, 3));
  if (row_pitch == 0) row_pitch = extent[0];
  require(row_pitch >= extent[0], CL_INVALID_VALUE, "a row pitch of {} is less than the {} bytes of a row",
          row_pitch, extent[0]);
  const std::uint64_t slice = times(row_pitch, extent[1]);
  if (slice_pitch == 0) slice_pitch = slice;
  require(slice_pitch >= slice, CL_INVALID_VALUE, "a slice pitch of {} is less than the {} bytes of a slice",
          slice_pitch, slice);
  return {times(origin[0], 1) + times(origin[1], row_pitch) + times(origin[2], slice_pitch), extent,
          row_pitch, slice_pitch};
}

void Rect::require_within(std::uint64_t size, std::string_view what) const {
  const std::uint64_t length =
      times(extent[0], 1) + times(extent[1] - 1, row_pitch) + times(extent[2] - 1, slice_pitch);
  require(offset <= size && length <= size - offset, CL_INVALID_VALUE,
          "{} from offset {} would not fit in {}, which has {}",
          counted(rows() == 1 ? extent[0] : length, "byte"), offset, what, size);
}

bool overlap(const Rect& a, const Rect& b) {
  for (std::uint64_t i = 0, j = 0; i < a.rows() && j < b.rows();) {
    if (a.start_of(i) + a.extent[0] <= b.start_of(j)) {
      ++i;
    } else if (b.start_of(j) + b.extent[0] <= a.start_of(i)) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

Size3 triple(const std::size_t* values, std::string_view what) {
  require(values != nullptr, CL_INVALID_VALUE, "the {} is null", what);
  return {values[0], values[1], values[2]};
}

}  // namespace kernscope::core::exec::opencl
