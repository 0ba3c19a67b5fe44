#pragma once

#include <QRectF>
#include <optional>

#include "model/types/geometry.hpp"

namespace kernscope::core::gui {

/// Lays a range of groups or work-items out in a rectangle. Where they are too many, a cell stands for
/// several, so the number of cells depends only on the room.
class RangeGrid {
 public:
  RangeGrid(const Size3& size, const QRectF& room);

  [[nodiscard]] std::uint64_t cells() const { return columns_ * rows_; }
  [[nodiscard]] std::uint64_t each() const { return across_ * down_; }
  [[nodiscard]] double height() const { return side_ * static_cast<double>(rows_); }
  /// The first that a cell stands for; nothing for one after the end.
  [[nodiscard]] std::optional<std::uint64_t> first_in(std::uint64_t cell) const;
  [[nodiscard]] std::optional<std::uint64_t> at(QPointF point) const;
  /// The cell that holds that one of the range.
  [[nodiscard]] QRectF rect_of(std::uint64_t index) const;

 private:
  std::uint64_t count_;
  std::uint64_t width_;
  std::uint64_t across_ = 1;
  std::uint64_t down_ = 1;
  std::uint64_t columns_ = 0;
  std::uint64_t rows_ = 0;
  QPointF corner_;
  double side_ = 0;
};

}  // namespace kernscope::core::gui
