#include "gui/panels/ulp_histogram.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "gui/widgets/theme.hpp"

namespace kernscope::core::gui {
namespace {

QString brief(std::uint64_t count) {
  if (count < 1000) return QString::number(count);
  return count < 1'000'000 ? QString::number(count / 1000) + 'k' : QString::number(count / 1'000'000) + 'M';
}

QString bar_name(std::size_t bar) {
  if (bar == kUlpBars.size()) return "more";
  return (bar > 2 ? "\u2264" : "") + brief(kUlpBars.at(bar));
}

}  // namespace

UlpHistogram::UlpHistogram() {
  setObjectName("histogram");
  setFixedHeight(4 * fontMetrics().height());
}

void UlpHistogram::show_counts(const Comparison& comparison) {
  counts_ = comparison.ulp_histogram;
  QStringList lines{"Values by their distance in units in the last place:"};
  for (std::size_t bar = 0; bar < counts_.size(); ++bar)
    lines << QString("%1: %L2").arg(bar_name(bar)).arg(counts_.at(bar));
  setToolTip(lines.join('\n'));
  update();
}

void UlpHistogram::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const double line = fontMetrics().height();
  const double left = fontMetrics().horizontalAdvance("ulp ");
  const double each = (width() - left) / static_cast<double>(counts_.size());
  const double base = height() - line;
  const double tallest =
      std::log1p(static_cast<double>(std::max<std::uint64_t>(std::ranges::max(counts_), 1)));
  painter.drawText(QRectF(0, base, left, line), "ulp");
  for (std::size_t bar = 0; bar < counts_.size(); ++bar) {
    const double x = left + each * static_cast<double>(bar);
    const double rise =
        std::max(1.0, (base - line) * std::log1p(static_cast<double>(counts_.at(bar))) / tallest);
    painter.fillRect(QRectF(x + 2, base - rise, each - 4, rise),
                     ink(bar == 0 || counts_.at(bar) == 0 ? Ink::Done : Ink::Running));
    painter.drawText(QRectF(x, base, each, line), Qt::AlignCenter | Qt::TextDontClip, bar_name(bar));
    if (counts_.at(bar) != 0)
      painter.drawText(QRectF(x, base - rise - line, each, line), Qt::AlignCenter | Qt::TextDontClip,
                       brief(counts_.at(bar)));
  }
}

}  // namespace kernscope::core::gui
