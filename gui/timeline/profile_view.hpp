#pragma once

#include <QWidget>

#include "model/report/time_summary.hpp"

class QLabel;

namespace kernscope::core::gui {

class ItemView;
class TimelineChart;

/// A timeline beside its totals.
class ProfileView final : public QWidget {
 public:
  ProfileView();

  void show_spans(std::vector<TimeSpan> spans);
  [[nodiscard]] const std::vector<TimeSpan>& spans() const;

 private:
  TimelineChart* chart_;
  ItemView* totals_;
  QLabel* overall_;
  QLabel* selected_;
  TimeSummary summary_;
};

/// Whether it is opened as a timeline, and not as a launch file or a kernel.
bool is_trace_file(const QString& file);

/// A window of its own, shown, which is deleted when it closes. It says so if the file cannot be read.
QWidget* open_trace_window(const QString& file, QWidget* parent = nullptr);

}  // namespace kernscope::core::gui
