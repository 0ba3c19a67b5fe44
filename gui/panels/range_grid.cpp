#include "gui/panels/range_grid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kernscope::core::gui {
namespace {

constexpr double kSmallestCell = 4;
constexpr double kLargestCell = 22;

std::uint64_t divided_up(std::uint64_t a, std::uint64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

double side_for(std::uint64_t columns, std::uint64_t rows, const QRectF& room) {
  return std::floor(std::min({room.width() / static_cast<double>(columns),
                              room.height() / static_cast<double>(rows), kLargestCell}));
}

}  // namespace

RangeGrid::RangeGrid(const Size3& size, const QRectF& room)
    : count_(volume(size)), width_(size[0]), corner_(room.topLeft()) {
  if (count_ == 0 || room.width() < kSmallestCell || room.height() < kSmallestCell) return;
  if (width_ == count_) {
    // One axis is wrapped at a power of two, which keeps warps together.
    const auto ideal =
        static_cast<std::uint64_t>(std::sqrt(static_cast<double>(count_) * room.width() / room.height()));
    const std::uint64_t narrow = std::min(std::bit_floor(std::max<std::uint64_t>(ideal, 1)), count_);
    const std::uint64_t wide = std::min(2 * narrow, count_);
    width_ =
        side_for(wide, divided_up(count_, wide), room) >= side_for(narrow, divided_up(count_, narrow), room)
            ? wide
            : narrow;
  }
  across_ = divided_up(width_, static_cast<std::uint64_t>(room.width() / kSmallestCell));
  down_ = divided_up(divided_up(count_, width_), static_cast<std::uint64_t>(room.height() / kSmallestCell));
  columns_ = divided_up(width_, across_);
  rows_ = divided_up(divided_up(count_, width_), down_);
  side_ = side_for(columns_, rows_, room);
}

std::optional<std::uint64_t> RangeGrid::first_in(std::uint64_t cell) const {
  const std::uint64_t index = cell / columns_ * down_ * width_ + cell % columns_ * across_;
  return index < count_ ? std::optional(index) : std::nullopt;
}

std::optional<std::uint64_t> RangeGrid::at(QPointF point) const {
  if (cells() == 0) return std::nullopt;
  const QPointF cell = (point - corner_) / side_;
  if (cell.x() < 0 || cell.y() < 0 || cell.x() >= static_cast<double>(columns_) ||
      cell.y() >= static_cast<double>(rows_))
    return std::nullopt;
  return first_in(static_cast<std::uint64_t>(cell.y()) * columns_ + static_cast<std::uint64_t>(cell.x()));
}

QRectF RangeGrid::rect_of(std::uint64_t index) const {
  if (cells() == 0) return {};
  const std::uint64_t column = index % width_ / across_;
  const std::uint64_t row = index / width_ / down_;
  return {corner_ + side_ * QPointF(static_cast<double>(column), static_cast<double>(row)),
          QSizeF(side_ - 1, side_ - 1)};
}

}  // namespace kernscope::core::gui
