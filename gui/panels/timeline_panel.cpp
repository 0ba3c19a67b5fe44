#include <QComboBox>
#include <QStackedWidget>

#include "gui/panels/device_choice.hpp"
#include "gui/panels/panels.hpp"
#include "gui/timeline/profile_view.hpp"
#include "gui/widgets/layout.hpp"
#include "gui/widgets/text.hpp"
#include "library/session/inspection/timeline.hpp"
#include "model/report/attempt.hpp"
#include "model/report/trace_file.hpp"
#include "model/support/output_guard.hpp"

namespace kernscope::core::gui {
namespace {

constexpr const char* kTimelineInvitation =
    "Choose a back end and press Profile, to run the whole launch file and see where the time goes.";

class TimelinePanel final : public QWidget {
 public:
  explicit TimelinePanel(Session& session) : session_(session) {
    backend_->setObjectName("profiled on");
    backend_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    backend_->setMinimumContentsLength(20);
    notice_->setAlignment(Qt::AlignCenter);
    pages_->addWidget(notice_);
    pages_->addWidget(view_);
    column_of({row_of({backend_, push_button("Profile", [this] { profile(); }), nullptr, save_}), pages_},
              pages_, this);
    connect(&session, &Session::devices_changed, this, [this] { list_backends(); });
    connect(&session, &Session::loaded, this, [this] {
      setEnabled(session_.program() != nullptr);
      list_backends();
      tell(kTimelineInvitation);
    });
  }

 private:
  void list_backends() {
    const QString before = backend_->currentData().toString();
    backend_->clear();
    backend_->addItem("emulator", "emulator");
    add_suitable_devices(*backend_, session_);
    backend_->setCurrentIndex(std::max(backend_->findData(before), 0));
  }

  void tell(const QString& text) {
    notice_->setText(text);
    pages_->setCurrentIndex(0);
    save_->setEnabled(false);
  }

  void profile() {
    const auto job = [this, backend = backend_->currentData().toString().toStdString(),
                      program = session_.program()](RunControl& control) -> Worker::Reply {
      std::vector<TimeSpan> spans = record_timeline(program->plan, backend, control);
      return [this, spans = std::move(spans)] {
        view_->show_spans(spans);
        pages_->setCurrentIndex(1);
        save_->setEnabled(true);
      };
    };
    tell("Running\u2026");
    session_.work_aside("Profiling", job, [this](const Failure& failure) { tell(failure_text(failure)); });
  }

  void save() {
    const auto write = [this](const QString& file) {
      const Report report = attempt("", [&](Report&) {
        check_output(file.toStdString(), ".json");
        write_trace(file.toStdString(), view_->spans());
      });
      for (const Failure& failure : report.failures) Q_EMIT session_.failed(failure_text(failure));
    };
    ask_for_file(this, "Save the trace", shown(session_.file()), "Traces for Perfetto and Chrome (*.json)",
                 "json", write);
  }

  Session& session_;
  QComboBox* backend_ = new QComboBox;
  QPushButton* save_ = push_button("Save trace\u2026", [this] { save(); });
  QStackedWidget* pages_ = new QStackedWidget;
  QLabel* notice_ = plain_label(kTimelineInvitation, "timeline notice");
  ProfileView* view_ = new ProfileView;
};

}  // namespace

QWidget* timeline_panel(Session& session) { return new TimelinePanel(session); }

}  // namespace kernscope::core::gui
