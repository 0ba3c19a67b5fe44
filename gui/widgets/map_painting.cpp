#include <QPainter>
#include <cmath>
#include <cstring>

#include "gui/widgets/item_view.hpp"
#include "gui/widgets/map_view.hpp"

namespace kernscope::core::gui {
namespace {

using Kind = HeatMap::Kind;

/// From this many pixels on, a value shows its own mark.
constexpr double kMarkedScale = 7;
/// More spots of a kind than this show well enough in the picture itself; marks then get one frame.
constexpr std::ptrdiff_t kMostSpots = 600;

QColor qt_colour(const Colour& colour) { return {colour[0], colour[1], colour[2]}; }

QColor spot_colour(Kind kind) {
  return kind == Kind::Finite ? QColor(255, 110, 235) : qt_colour(colour_of({kind}));
}

void paint_dot(QPainter& painter, QPointF centre, Kind kind, double radius) {
  painter.setPen(Qt::black);
  painter.setBrush(spot_colour(kind));
  painter.drawEllipse(centre, radius, radius);
}

}  // namespace

// Each pixel shows one value, so the time does not depend on the plane's size.
QImage MapView::sample() const {
  const qreal ratio = devicePixelRatioF();
  QImage image(picture_rect().size() * ratio, QImage::Format_RGB32);
  image.setDevicePixelRatio(ratio);
  const QRgb outside = palette().color(QPalette::Window).rgb();
  const auto columns = static_cast<std::int64_t>(plane_->map().columns());
  const auto size = static_cast<std::int64_t>(plane_->slice().size());
  const QPointF corner = cell_at(QPointF(0.5, 0.5) / ratio);
  const QPointF step = cell_at(QPointF(1.5, 1.5) / ratio) - corner;
  std::int64_t last_row = INT64_MIN;
  for (int y = 0; y < image.height(); ++y) {
    auto* pixels = reinterpret_cast<QRgb*>(image.scanLine(y));
    const auto row = static_cast<std::int64_t>(std::floor(corner.y() + y * step.y()));
    if (std::exchange(last_row, row) == row) {
      std::memcpy(pixels, image.scanLine(y - 1), image.bytesPerLine());
      continue;
    }
    std::int64_t last_column = INT64_MIN;
    for (int x = 0; x < image.width(); ++x) {
      const auto column = static_cast<std::int64_t>(std::floor(corner.x() + x * step.x()));
      if (std::exchange(last_column, column) == column) {
        pixels[x] = pixels[x - 1];
        continue;
      }
      const bool is_inside = row >= 0 && column >= 0 && column < columns && row <= size / columns &&
                             row * columns + column < size;
      pixels[x] = is_inside ? qt_colour(plane_->colour(row * columns + column)).rgb() : outside;
    }
  }
  return image;
}

void MapView::paint_spots(QPainter& painter) const {
  for (const Kind kind : {Kind::Finite, Kind::NeverWritten, Kind::Infinite, Kind::NaN}) {
    const bool are_few = std::ranges::count(plane_->spots(), kind, &Plane::Spot::kind) <= kMostSpots;
    QRectF all;
    for (const Plane::Spot& spot : plane_->spots()) {
      if (spot.kind != kind) continue;
      all |= cell_rect(spot.position);
      if (are_few && (kind == Kind::Finite || present().scale < 3))
        paint_dot(painter, cell_rect(spot.position).center(), kind, 2.5);
    }
    if (are_few || kind != Kind::Finite) continue;
    painter.setPen(QPen(spot_colour(kind), 2));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(all);
  }
}

void MapView::paint_cells(QPainter& painter) const {
  const std::uint64_t columns = plane_->map().columns();
  const QPointF first = cell_at(picture_rect().topLeft());
  const QPointF last = cell_at(picture_rect().bottomRight());
  const auto within = [](double value, std::uint64_t limit) {
    return static_cast<std::uint64_t>(std::clamp(value, 0.0, static_cast<double>(limit)));
  };
  for (std::uint64_t row = within(first.y(), plane_->map().rows());
       row < within(last.y() + 1, plane_->map().rows()); ++row) {
    const std::uint64_t end = std::min(row * columns + within(last.x() + 1, columns), plane_->slice().size());
    for (std::uint64_t position = row * columns + within(first.x(), columns); position < end; ++position) {
      const QRectF cell = cell_rect(position);
      const double radius = std::min(cell.height() / 5, 3.5);
      if (plane_->is_marked(position))
        paint_dot(painter, cell.topLeft() + QPointF(radius + 1, radius + 1), Kind::Finite, radius);
      if (cell.width() < 4 * fontMetrics().averageCharWidth()) continue;
      const QString text =
          plane_->slice().is_written(position)
              ? QString::number(plane_->slice().value(position), 'g', cell.width() < 70 ? 3 : 6)
              : "?";
      painter.setPen(qGray(qt_colour(plane_->colour(position)).rgb()) < 128 ? Qt::white : Qt::black);
      if (fontMetrics().horizontalAdvance(text) < cell.width()) painter.drawText(cell, Qt::AlignCenter, text);
    }
  }
}

int MapView::legend_height() const { return 2 * fontMetrics().height() + 4; }

void MapView::paint_legend(QPainter& painter) const {
  const int height = fontMetrics().height();
  int x = 2;
  int y = picture_rect().bottom() + 4;
  const auto write = [&](const QString& text) {
    painter.setPen(palette().color(QPalette::WindowText));
    painter.drawText(x, y + fontMetrics().ascent(), text);
    x += fontMetrics().horizontalAdvance(text) + 6;
  };
  const Statistics& numbers = plane_->statistics();
  const QString high = QString::number(plane_->map().range().high, 'g', 4);
  if (numbers.finite != 0) {
    write(QString::number(plane_->map().range().low, 'g', 4));
    const int length = std::clamp(width() - x - fontMetrics().horizontalAdvance(high) - 8, 8, 220);
    for (int along = 0; along < length; ++along) {
      const double level = along / (length - 1.0);
      const auto grey = static_cast<float>(level);
      painter.fillRect(x + along, y + 2, 1, height - 4,
                       plane_->choice().as_image ? QColor::fromRgbF(grey, grey, grey)
                                                 : qt_colour(colour_of({Kind::Finite, level})));
    }
    x += length + 6;
    write(high);
  }
  x = 2;
  y += height;
  const bool has_marks = plane_->has_marks() && !plane_->spots().empty();
  for (const auto& [kind, is_present, title] :
       {std::tuple(Kind::NaN, numbers.nans != 0, QString("NaN")),
        {Kind::Infinite, numbers.infinities != 0, "infinite"},
        {Kind::NeverWritten, numbers.never_written != 0, "never written"},
        {Kind::Finite, has_marks, mark_}}) {
    if (!is_present) continue;
    paint_dot(painter, QPointF(x + 5, y + height / 2.0), kind, 4);
    x += 13;
    write(title);
  }
}

void MapView::paintEvent(QPaintEvent* /*event*/) {
  if (!plane_ || picture_rect().isEmpty()) {
    paint_explanation(*this, if_none_);
    return;
  }
  QPainter painter(this);
  painter.drawImage(0, 0, sample());
  painter.setRenderHint(QPainter::Antialiasing);
  paint_legend(painter);
  painter.setClipRect(picture_rect());
  if (present().scale < kMarkedScale) paint_spots(painter);
  if (present().scale >= kMarkedScale) paint_cells(painter);
  if (!selected_) return;
  const QRectF cell = cell_rect(*selected_);
  const double margin = std::max(0.0, 4 - cell.height() / 2);
  painter.setBrush(Qt::NoBrush);
  for (const auto& [colour, thickness] : {std::pair(Qt::black, 3.5), {Qt::white, 1.5}}) {
    painter.setPen(QPen(QColor(colour), thickness));
    painter.drawRect(cell.adjusted(-margin, -margin, margin, margin));
  }
}

}  // namespace kernscope::core::gui
