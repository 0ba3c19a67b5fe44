#pragma once

#include <QWidget>
#include <functional>

#include "model/view/plane.hpp"

namespace kernscope::core::gui {

/// A plane as a picture with a colour bar. The wheel zooms, dragging pans, and Home shows all of it.
class MapView final : public QWidget {
 public:
  struct Zoom {
    double scale = 0;  ///< Pixels for a value; 0 fits the whole.
    QPointF centre;    ///< In values.

    bool operator==(const Zoom&) const = default;
  };

  /// `mark` says what the plane's marks stand for.
  MapView(const char* name, QString mark);

  /// The zoom stays if the size does.
  void show_plane(std::shared_ptr<const Plane> plane, const QString& if_none = {});
  void select(std::optional<std::uint64_t> position);
  void set_zoom(const Zoom& zoom);
  [[nodiscard]] const Zoom& zoom() const { return zoom_; }
  [[nodiscard]] QRectF cell_rect(std::uint64_t position) const;
  [[nodiscard]] QSize sizeHint() const override { return {320, 160}; }

  std::function<void(const Zoom&)> on_zoom;
  std::function<void(std::uint64_t)> on_select;
  std::function<void(std::uint64_t)> on_activate;
  std::function<void(std::uint64_t, QPoint)> on_menu;

 private:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

  [[nodiscard]] int legend_height() const;
  [[nodiscard]] QRect picture_rect() const;
  [[nodiscard]] QSizeF extent() const;
  [[nodiscard]] Zoom fitted() const;
  [[nodiscard]] Zoom present() const { return zoom_.scale == 0 ? fitted() : zoom_; }
  /// In rows and columns, which need not lie inside.
  [[nodiscard]] QPointF cell_at(QPointF point) const;
  [[nodiscard]] std::optional<std::uint64_t> position_at(QPointF point) const;
  void zoom_by(double factor, QPointF about);
  void change_zoom(Zoom zoom);

  [[nodiscard]] QImage sample() const;
  void paint_spots(QPainter& painter) const;
  void paint_cells(QPainter& painter) const;
  void paint_legend(QPainter& painter) const;

  std::shared_ptr<const Plane> plane_;
  QString mark_;
  QString if_none_;
  Zoom zoom_;
  std::optional<std::uint64_t> selected_;
  QPointF dragged_from_;
};

}  // namespace kernscope::core::gui
