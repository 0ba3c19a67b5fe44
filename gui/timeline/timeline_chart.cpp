#include "gui/timeline/timeline_chart.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>
#include <map>

#include "gui/widgets/text.hpp"
#include "gui/widgets/theme.hpp"

namespace kernscope::core::gui {
namespace {

constexpr double kShortestRange = 1e-7;
constexpr double kZoomStep = 1.5;

Ink ink_of(Activity activity) {
  constexpr std::array kInks{Ink::Running, Ink::Literal, Ink::Warning, Ink::Done};
  return kInks.at(static_cast<std::size_t>(activity));
}

std::pair<double, QString> unit_for(double seconds) {
  if (seconds >= 1) return {1, " s"};
  return seconds >= 1e-3 ? std::pair<double, QString>(1e-3, " ms")
                         : std::pair<double, QString>(1e-6, " \u00b5s");
}

/// The smallest of 1, 2 and 5 times a power of ten that is at least `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

}  // namespace

QString duration_text(double seconds) {
  const auto [unit, name] = unit_for(seconds);
  const double amount = seconds / unit;
  return QString::number(amount, 'f', amount >= 100 ? 0 : 2 - static_cast<int>(amount >= 10)) + name;
}

TimelineChart::TimelineChart() {
  setObjectName("timeline");
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
}

void TimelineChart::show_spans(std::vector<TimeSpan> spans) {
  spans_ = std::move(spans);
  std::ranges::sort(spans_, {}, [](const TimeSpan& span) { return std::pair(span.start, -span.seconds); });
  const double origin = spans_.empty() ? 0 : spans_.front().start;
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> tracks;
  whole_seconds_ = kShortestRange;
  for (std::size_t index = 0; index < spans_.size(); ++index) {
    TimeSpan& span = spans_[index];
    span.start -= origin;
    whole_seconds_ = std::max(whole_seconds_, span.start + span.seconds);
    tracks[{span.device, span.track}].push_back(index);
  }
  rows_.clear();
  row_of_.resize(spans_.size());
  titles_width_ = 0;
  for (auto& [names, members] : tracks) {
    for (const std::size_t index : members) row_of_[index] = rows_.size();
    rows_.push_back({shown(names.first + ": " + names.second), std::move(members)});
    titles_width_ = std::max(titles_width_, fontMetrics().horizontalAdvance(rows_.back().title) + 12.0);
  }
  setMinimumHeight(static_cast<int>(row_height() * static_cast<double>(rows_.size() + 1)));
  selected_.reset();
  zoom_out_fully();
}

void TimelineChart::show_range(double start, double seconds) {
  shown_seconds_ = std::clamp(seconds, kShortestRange, whole_seconds_);
  shown_start_ = std::clamp(start, 0.0, whole_seconds_ - shown_seconds_);
  update();
}

void TimelineChart::zoom_out_fully() { show_range(0, whole_seconds_); }

void TimelineChart::zoom(double factor, double around) {
  const double seconds = std::clamp(shown_seconds_ / factor, kShortestRange, whole_seconds_);
  show_range(around - (around - shown_start_) * seconds / shown_seconds_, seconds);
}

void TimelineChart::select(std::size_t span) {
  selected_ = span;
  if (on_select) on_select(spans_[span]);
  update();
}

void TimelineChart::go_to(const std::function<bool(const TimeSpan&)>& is_wanted) {
  const auto longest = std::ranges::max_element(
      spans_, {}, [&](const TimeSpan& span) { return is_wanted(span) ? span.seconds : -1; });
  if (longest == spans_.end()) return;
  show_range(longest->start - longest->seconds, 3 * longest->seconds);
  select(longest - spans_.begin());
}

QRectF TimelineChart::place_of(std::size_t span) const {
  // Far outside the widget, a coordinate would overflow the painter's.
  const auto clamped_x = [&](double time) { return std::clamp(x_of(time), left() - 2, width() + 2.0); };
  const double from = clamped_x(spans_[span].start);
  const double to = clamped_x(spans_[span].start + spans_[span].seconds);
  return {from, row_height() * static_cast<double>(row_of_[span] + 1) + 2, std::max(to - from, 1.0),
          row_height() - 4};
}

std::optional<std::size_t> TimelineChart::span_at(QPointF point) const {
  const double row = std::floor(point.y() / row_height()) - 1;
  if (point.x() < left() || row < 0 || row >= static_cast<double>(rows_.size())) return std::nullopt;
  std::optional<std::size_t> near;
  std::optional<std::size_t> under;
  for (const std::size_t span : rows_[static_cast<std::size_t>(row)].spans) {
    const QRectF place = place_of(span);
    if (place.left() > point.x() + 2) break;
    if (place.right() + 2 >= point.x()) near = span;
    if (place.left() <= point.x() && place.right() >= point.x()) under = span;
  }
  return under ? under : near;
}

void TimelineChart::paint_axis(QPainter& painter) const {
  const double step = round_step(seconds_per_pixel() * 7 * fontMetrics().height());
  const auto [unit, name] = unit_for(shown_start_ + shown_seconds_);
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step / unit) - 1e-9)));
  for (auto tick = static_cast<std::int64_t>(std::ceil(shown_start_ / step));; ++tick) {
    const double time = static_cast<double>(tick) * step;
    if (x_of(time) > width()) return;
    painter.setPen(wash(Ink::Faint));
    painter.drawLine(QLineF(x_of(time), 0, x_of(time), height()));
    painter.setPen(palette().text().color());
    painter.drawText(QRectF(x_of(time) + 3, 0, 200, row_height()), Qt::AlignVCenter,
                     QString::number(time / unit, 'f', decimals) + name);
  }
}

void TimelineChart::paint_row(QPainter& painter, const Row& row) const {
  double last_sliver = -1;
  for (const std::size_t span : row.spans) {
    if (spans_[span].start + spans_[span].seconds < shown_start_) continue;
    if (spans_[span].start > shown_start_ + shown_seconds_) break;
    const QRectF place = place_of(span);
    const Ink colour = ink_of(spans_[span].activity);
    if (place.width() < 3) {
      // Thousands may share a pixel.
      if (std::floor(place.left()) != last_sliver) painter.fillRect(place, ink(colour));
      last_sliver = std::floor(place.left());
      continue;
    }
    painter.fillRect(place, wash(colour));
    painter.setPen(ink(colour));
    painter.drawRect(place.adjusted(0.5, 0, -0.5, 0));
    if (place.width() < 2 * fontMetrics().height()) continue;
    painter.setPen(palette().text().color());
    painter.drawText(place.adjusted(5, 0, -2, 0), Qt::AlignVCenter,
                     fontMetrics().elidedText(shown(spans_[span].name), Qt::ElideRight,
                                              static_cast<int>(place.width()) - 7));
  }
}

void TimelineChart::paintEvent(QPaintEvent* event) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const QRectF title(4, row_height() * static_cast<double>(row + 1), left() - 8, row_height());
    painter.drawText(
        title, Qt::AlignVCenter,
        fontMetrics().elidedText(rows_[row].title, Qt::ElideMiddle, static_cast<int>(title.width())));
  }
  painter.setClipRect(QRectF(left(), 0, width(), height()));
  paint_axis(painter);
  for (const Row& row : rows_) {
    const QRectF first = place_of(row.spans.front());
    if (first.bottom() >= event->rect().top() && first.top() <= event->rect().bottom())
      paint_row(painter, row);
  }
  if (!selected_) return;
  painter.setPen(QPen(palette().text(), 2));
  painter.drawRect(place_of(*selected_));
}

void TimelineChart::wheelEvent(QWheelEvent* event) {
  // Over the titles, the wheel scrolls the rows.
  if (event->position().x() < left()) {
    event->ignore();
    return;
  }
  zoom(std::pow(kZoomStep, event->angleDelta().y() / 120.0), time_at(event->position().x()));
}

void TimelineChart::mousePressEvent(QMouseEvent* event) {
  grabbed_time_ = time_at(event->position().x());
  if (const auto span = span_at(event->position())) select(*span);
}

void TimelineChart::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons().testFlag(Qt::LeftButton)) {
    show_range(shown_start_ + grabbed_time_ - time_at(event->position().x()), shown_seconds_);
    return;
  }
  const auto span = span_at(event->position());
  setToolTip(span ? tooltip(shown(spans_[*span].name) + ": " + duration_text(spans_[*span].seconds)) : "");
}

void TimelineChart::mouseDoubleClickEvent(QMouseEvent* /*event*/) { zoom_out_fully(); }

void TimelineChart::keyPressEvent(QKeyEvent* event) {
  const double middle = shown_start_ + shown_seconds_ / 2;
  switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoom(kZoomStep, middle); break;
    case Qt::Key_Minus: zoom(1 / kZoomStep, middle); break;
    case Qt::Key_Left: show_range(shown_start_ - shown_seconds_ / 4, shown_seconds_); break;
    case Qt::Key_Right: show_range(shown_start_ + shown_seconds_ / 4, shown_seconds_); break;
    case Qt::Key_Home: zoom_out_fully(); break;
    default: QWidget::keyPressEvent(event);
  }
}

}  // namespace kernscope::core::gui
