#include "model/types/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

Size3 padded(std::string_view name, const std::vector<std::uint64_t>& list, unsigned rank,
             std::uint64_t filler) {
  if (list.size() != rank) {
    throw InputError(fmt::format("the range has {}, but the {} has {}; give one number for each",
                                 counted(rank, "dimension"), name, list.size()));
  }
  Size3 size{filler, filler, filler};
  std::ranges::copy(list, size.begin());
  return size;
}

}  // namespace

std::uint64_t volume(const Size3& size) {
  return saturating_product(saturating_product(size[0], size[1]), size[2]);
}

std::string format_size(const Size3& size, unsigned rank) {
  return fmt::format("{}", fmt::join(size.begin(), size.begin() + rank, "x"));
}

Geometry make_geometry(const GeometryLists& lists) {
  if (lists.global.empty() == lists.grid.empty()) {
    throw InputError("a launch needs either 'global' (in work-items) or 'grid' (in groups), and not both");
  }
  const auto& range = lists.grid.empty() ? lists.global : lists.grid;
  if (range.size() > 3) throw InputError(fmt::format("a range has 1 to 3 dimensions, not {}", range.size()));
  Geometry geometry{.rank = static_cast<unsigned>(range.size())};
  geometry.global = padded("range", range, geometry.rank, 1);
  if (!lists.local.empty()) geometry.local = padded("local size", lists.local, geometry.rank, 1);
  if (!lists.offset.empty()) geometry.offset = padded("offset", lists.offset, geometry.rank, 0);
  if (!lists.grid.empty()) {
    if (!geometry.local)
      throw InputError("'grid' counts groups, so it needs their size in 'local' or 'block'");
    std::ranges::transform(geometry.global, *geometry.local, geometry.global.begin(), saturating_product);
    if (std::ranges::count(geometry.global, UINT64_MAX) != 0)
      throw InputError("'grid' times the local size is too large to count");
  }
  return geometry;
}

}  // namespace kernscope::core
