#pragma once

#include <QWidget>
#include <functional>

#include "model/backend/time_span.hpp"

namespace kernscope::core::gui {

/// "1.25 ms"
QString duration_text(double seconds);

/// A row for each track, with time running to the right. The wheel zooms and dragging pans.
class TimelineChart final : public QWidget {
 public:
  TimelineChart();

  /// Their times are shifted, so that the first starts at 0.
  void show_spans(std::vector<TimeSpan> spans);
  void zoom_out_fully();
  /// Selects the longest of those that are wanted, and zooms in on it.
  void go_to(const std::function<bool(const TimeSpan&)>& is_wanted);

  [[nodiscard]] const std::vector<TimeSpan>& spans() const { return spans_; }
  [[nodiscard]] QRectF place_of(std::size_t span) const;

  std::function<void(const TimeSpan&)> on_select;

 private:
  struct Row {
    QString title;
    std::vector<std::size_t> spans;  ///< By start, and the longer first.
  };

  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

  void paint_axis(QPainter& painter) const;
  void paint_row(QPainter& painter, const Row& row) const;
  void show_range(double start, double seconds);
  void zoom(double factor, double around);
  void select(std::size_t span);
  [[nodiscard]] std::optional<std::size_t> span_at(QPointF point) const;
  [[nodiscard]] double row_height() const { return fontMetrics().height() + 10; }
  [[nodiscard]] double left() const { return std::min(titles_width_, width() / 3.0); }
  [[nodiscard]] double seconds_per_pixel() const {
    return shown_seconds_ / std::max(width() - left() - 4, 1.0);
  }
  [[nodiscard]] double x_of(double time) const {
    return left() + (time - shown_start_) / seconds_per_pixel();
  }
  [[nodiscard]] double time_at(double x) const { return shown_start_ + (x - left()) * seconds_per_pixel(); }

  std::vector<TimeSpan> spans_;
  std::vector<Row> rows_;
  std::vector<std::size_t> row_of_;  ///< By span.
  std::optional<std::size_t> selected_;
  double titles_width_ = 0;
  double whole_seconds_ = 1;
  double shown_start_ = 0;
  double shown_seconds_ = 1;
  double grabbed_time_ = 0;
};

}  // namespace kernscope::core::gui
