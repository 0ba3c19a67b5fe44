#include "gui/timeline/profile_view.hpp"

#include <QScrollArea>
#include <QSplitter>

#include "gui/session/session.hpp"
#include "gui/timeline/timeline_chart.hpp"
#include "gui/widgets/item_view.hpp"
#include "gui/widgets/layout.hpp"
#include "gui/widgets/text.hpp"
#include "model/report/attempt.hpp"
#include "model/report/trace_file.hpp"

namespace kernscope::core::gui {

ProfileView::ProfileView()
    : chart_(new TimelineChart),
      totals_(new ItemView("totals", 0)),
      overall_(plain_label({}, "overall times")),
      selected_(plain_label({}, "selected event")) {
  auto* rows = new QScrollArea;
  rows->setWidget(chart_);
  rows->setWidgetResizable(true);
  auto* halves = new QSplitter;
  halves->addWidget(column_of({rows, selected_}, rows));
  halves->addWidget(column_of({totals_, overall_}, totals_));
  halves->setSizes({660, 340});
  column_of({halves}, halves, this);

  chart_->on_select = [this](const TimeSpan& span) {
    selected_->setText(shown(span.name) + " took " + duration_text(span.seconds) + ", from " +
                       duration_text(span.start) + ", on " + shown(span.device));
  };
  totals_->on_choice([this](const QModelIndex& index) {
    const TimeSummary::Total& total = summary_.totals.at(index.row());
    chart_->go_to([&](const TimeSpan& span) {
      return span.name == total.name || span.name + " on " + span.device == total.name;
    });
  });
}

void ProfileView::show_spans(std::vector<TimeSpan> spans) {
  summary_ = summarise(spans);
  chart_->show_spans(std::move(spans));
  std::vector<Item> rows;
  rows.reserve(summary_.totals.size());
  for (const TimeSummary::Total& total : summary_.totals)
    rows.push_back(
        {.cells = {shown(total.name), QString::number(total.count), duration_text(total.seconds)}});
  totals_->show_items({"Event", "Count", "Total"}, std::move(rows), "Nothing was launched or copied.");
  overall_->setText(QString("wall %1, events %2, compile %3, blocked %4, host %5")
                        .arg(duration_text(summary_.wall), duration_text(summary_.events),
                             duration_text(summary_.compile), duration_text(summary_.blocked),
                             duration_text(summary_.host)));
  selected_->setText("The wheel zooms, dragging pans, and a double click shows all.");
}

const std::vector<TimeSpan>& ProfileView::spans() const { return chart_->spans(); }

bool is_trace_file(const QString& file) { return file.endsWith(".json", Qt::CaseInsensitive); }

QWidget* open_trace_window(const QString& file, QWidget* parent) {
  std::vector<TimeSpan> spans;
  const Report report = attempt("", [&](Report&) { spans = read_trace(file.toStdString()); });
  QWidget* content = nullptr;
  if (report.failures.empty()) {
    auto* view = new ProfileView;
    view->show_spans(std::move(spans));
    content = view;
  } else {
    QLabel* notice = plain_label(failure_text(report.failures.front()), "trace notice");
    notice->setAlignment(Qt::AlignCenter);
    content = notice;
  }
  QWidget* window = column_of({content}, content, new QWidget(parent, Qt::Window));
  window->setObjectName("trace window");
  window->setAttribute(Qt::WA_DeleteOnClose);
  window->setContentsMargins(6, 6, 6, 6);
  window->setWindowTitle(QFileInfo(file).fileName().replace("[*]", "[*][*]") + " \u2013 Kernscope");
  window->resize(1180, 420);
  window->show();
  return window;
}

}  // namespace kernscope::core::gui
