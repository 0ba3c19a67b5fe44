#include "gui/widgets/map_view.hpp"

#include <QHelpEvent>
#include <QToolTip>
#include <cmath>

#include "gui/widgets/text.hpp"

namespace kernscope::core::gui {
namespace {

constexpr double kLargestFitted = 64;
constexpr double kLargestScale = 160;
constexpr double kZoomStep = 1.4;

}  // namespace

MapView::MapView(const char* name, QString mark) : mark_(std::move(mark)) {
  setObjectName(name);
  setFocusPolicy(Qt::ClickFocus);
  setMinimumSize(110, 70);
}

void MapView::show_plane(std::shared_ptr<const Plane> plane, const QString& if_none) {
  const QSizeF before = extent();
  plane_ = std::move(plane);
  if_none_ = if_none;
  if (extent() != before) {
    zoom_ = {};
    selected_.reset();
  }
  update();
}

QRect MapView::picture_rect() const { return rect().adjusted(0, 0, 0, -legend_height()); }

QSizeF MapView::extent() const {
  if (!plane_) return {};
  return {static_cast<double>(plane_->map().columns()) / plane_->channels(),
          static_cast<double>(plane_->map().rows())};
}

MapView::Zoom MapView::fitted() const {
  const QSizeF size = extent();
  // Marks at the edge reach a little beyond it.
  const QSizeF room = picture_rect().marginsRemoved({4, 4, 4, 4}).size().expandedTo({1, 1});
  return {std::min({room.width() / size.width(), room.height() / size.height(), kLargestFitted}),
          {size.width() / 2, size.height() / 2}};
}

QPointF MapView::cell_at(QPointF point) const {
  const Zoom zoom = present();
  const QPointF cell = zoom.centre + (point - QRectF(picture_rect()).center()) / zoom.scale;
  return {cell.x() * plane_->channels(), cell.y()};
}

std::optional<std::uint64_t> MapView::position_at(QPointF point) const {
  if (!plane_ || !picture_rect().contains(point.toPoint())) return std::nullopt;
  const QPointF cell = cell_at(point);
  if (cell.x() < 0 || cell.y() < 0 || cell.x() >= static_cast<double>(plane_->map().columns()) ||
      cell.y() >= extent().height())
    return std::nullopt;
  const auto position =
      static_cast<std::uint64_t>(cell.y()) * plane_->map().columns() + static_cast<std::uint64_t>(cell.x());
  return position < plane_->slice().size() ? std::optional(position) : std::nullopt;
}

QRectF MapView::cell_rect(std::uint64_t position) const {
  const Zoom zoom = present();
  const std::uint64_t row = position / plane_->map().columns();
  const QPointF cell(static_cast<double>(position % plane_->map().columns()) / plane_->channels(),
                     static_cast<double>(row));
  return {QRectF(picture_rect()).center() + (cell - zoom.centre) * zoom.scale,
          QSizeF(zoom.scale / plane_->channels(), zoom.scale)};
}

void MapView::set_zoom(const Zoom& zoom) {
  zoom_ = zoom;
  update();
}

void MapView::change_zoom(Zoom zoom) {
  zoom.centre = {std::clamp(zoom.centre.x(), 0.0, extent().width()),
                 std::clamp(zoom.centre.y(), 0.0, extent().height())};
  set_zoom(zoom.scale <= fitted().scale ? Zoom{} : zoom);
  if (on_zoom) on_zoom(zoom_);
}

void MapView::zoom_by(double factor, QPointF about) {
  if (!plane_) return;
  const Zoom before = present();
  const double scale = std::min(before.scale * factor, kLargestScale);
  const QPointF offset = about - QRectF(picture_rect()).center();
  change_zoom({scale, before.centre + offset / before.scale - offset / scale});
}

void MapView::select(std::optional<std::uint64_t> position) {
  selected_ = plane_ && position < plane_->slice().size() ? position : std::nullopt;
  if (selected_ && zoom_.scale != 0 && !QRectF(picture_rect()).contains(cell_rect(*selected_).center()))
    change_zoom(
        {zoom_.scale,
         zoom_.centre + (cell_rect(*selected_).center() - QRectF(picture_rect()).center()) / zoom_.scale});
  update();
}

bool MapView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QString text = "The wheel zooms, dragging pans, and Home shows all.";
  if (const std::optional<std::uint64_t> position = position_at(help->pos()))
    text = shown(plane_->subscript(*position) + " = " +
                 (plane_->slice().is_written(*position) ? plane_->slice().text(*position) : "never written"));
  QToolTip::showText(help->globalPos(), tooltip(text), this);
  return true;
}

void MapView::wheelEvent(QWheelEvent* event) {
  zoom_by(
      std::pow(kZoomStep, event->angleDelta().y() / static_cast<double>(QWheelEvent::DefaultDeltasPerStep)),
      event->position());
}

void MapView::keyPressEvent(QKeyEvent* event) {
  const QPointF about =
      plane_ && selected_ ? cell_rect(*selected_).center() : QRectF(picture_rect()).center();
  switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoom_by(kZoomStep, about); break;
    case Qt::Key_Minus: zoom_by(1 / kZoomStep, about); break;
    case Qt::Key_Home:
      if (plane_) change_zoom({});
      break;
    default: QWidget::keyPressEvent(event);
  }
}

void MapView::mousePressEvent(QMouseEvent* event) {
  dragged_from_ = event->position();
  if (const auto position = position_at(event->position()); position && on_select) on_select(*position);
}

void MapView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF moved = event->position() - std::exchange(dragged_from_, event->position());
  if (plane_ && zoom_.scale != 0) change_zoom({zoom_.scale, zoom_.centre - moved / zoom_.scale});
}

void MapView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (const auto position = position_at(event->position()); position && on_activate) on_activate(*position);
}

void MapView::contextMenuEvent(QContextMenuEvent* event) {
  if (const auto position = position_at(event->pos()); position && on_menu)
    on_menu(*position, event->globalPos());
}

}  // namespace kernscope::core::gui
