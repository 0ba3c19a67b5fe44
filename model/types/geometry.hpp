#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kernscope::core {

/// Sizes or ids on the axes x, y and z.
using Size3 = std::array<std::uint64_t, 3>;

/// The product of the sizes, saturating.
std::uint64_t volume(const Size3& size);

/// The id of the `index`th point of a range in which x is the fastest axis.
inline Size3 unflatten(std::uint64_t index, const Size3& size) {
  if (index < size[0]) return {index, 0, 0};
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

/// The first `rank` sizes, as "64x4".
std::string format_size(const Size3& size, unsigned rank);

/// Sizes count work-items. Unused axes have size 1.
struct Geometry {
  unsigned rank = 1;
  Size3 global{1, 1, 1};
  std::optional<Size3> local;  ///< Left out, the back end chooses.
  Size3 offset{};
};

/// Sizes as a user lists them; an empty list was left out. Exactly one of `global` and `grid` is needed.
struct GeometryLists {
  std::vector<std::uint64_t> global;
  std::vector<std::uint64_t> grid;
  std::vector<std::uint64_t> local;
  std::vector<std::uint64_t> offset;
};

/// Throws InputError if the lists do not describe a range.
Geometry make_geometry(const GeometryLists& lists);

}  // namespace kernscope::core
