#include <QComboBox>
#include <QFormLayout>
#include <QScrollArea>

#include "gui/panels/panels.hpp"
#include "gui/widgets/item_view.hpp"
#include "gui/widgets/layout.hpp"
#include "gui/widgets/text.hpp"
#include "library/session/debug/debug_text.hpp"

namespace kernscope::core::gui {
namespace {

QString duration(double seconds) {
  if (seconds == 0) return "\u2013";
  return seconds < 1 ? QString::number(seconds * 1e3, 'f', seconds < 0.01 ? 2 : 0) + " ms"
                     : QString::number(seconds, 'f', 1) + " s";
}

class LaunchesPanel final : public QWidget {
 public:
  explicit LaunchesPanel(Session& session) : session_(session) {
    auto* scroll = new QScrollArea;
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setWidgetResizable(true);
    scroll->setWidget(new QWidget);
    scroll->widget()->setLayout(form_);
    form_->setContentsMargins(2, 2, 2, 2);
    form_->setVerticalSpacing(3);
    QPushButton* enter = push_button("Step into", [this] { go_to(false); });
    QPushButton* pass = push_button("Run through", [this] { go_to(true); });
    enter->setToolTip("Go to the first line of this launch, past any breakpoint");
    pass->setToolTip("Go to the end of this launch, past any breakpoint, and list the findings on the way");
    apply_->setToolTip("Start again with these values. The launch file is not changed.");
    devices_->setObjectName("fit device");
    devices_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    column_of({list_, row_of({enter, pass}), scroll,
               row_of({new QLabel("Device"), devices_, apply_}, devices_), fit_, mend_, revert_},
              scroll, this);

    list_->on_choice([this](const QModelIndex& index) { choose(index.row()); });
    connect(list_, &QTreeView::doubleClicked, this, [this] { go_to(false); });
    connect(devices_, &QComboBox::currentIndexChanged, this, [this] { check(); });
    connect(&session, &Session::devices_changed, this, [this] { list_devices(); });
    connect(&session, &Session::opened, this, [this] { chosen_ = 0; });
    connect(&session, &Session::loaded, this, [this, enter, pass] {
      for (QPushButton* button : {enter, pass}) button->setEnabled(session_.program() != nullptr);
      revert_->setVisible(session_.has_edited_launches());
      list_devices();
      choose(chosen_);
    });
    connect(&session, &Session::updated, this, [this] { refresh(); });
  }

 private:
  void refresh() {
    const Snapshot& snapshot = session_.snapshot();
    std::vector<Item> rows;
    for (std::size_t index = 0; session_.program() && index < session_.program()->launches.size(); ++index) {
      const debug::LaunchInfo& launch = session_.program()->launches[index];
      const auto findings = std::ranges::count(snapshot.finding_runs, index, &debug::RunId::launch);
      const QString repeats = launch.repeat > 1 ? QString(" \u00d7%1").arg(launch.repeat) : "";
      Item& row = rows.emplace_back(Item{
          .cells = {QString::number(index + 1) + "  " + shown(launch.kernel) + repeats,
                    duration(snapshot.seconds.at(index)),
                    findings == 0 && snapshot.seconds[index] == 0 ? "\u2013" : QString::number(findings)}});
      row.tip = shown(launch_text(launch)) + "\nThe time is that of one run with every check.";
      if (findings != 0) row.inks[2] = Ink::Error;
      if (index == snapshot.run.launch && !snapshot.is_at_end) row.band = Ink::Current;
    }
    const int lines = std::clamp(static_cast<int>(rows.size()), 2, 6) + 1;
    list_->show_items({"Launch", "Time", "Findings"}, std::move(rows), "Nothing has compiled.");
    list_->setFixedHeight(lines * (fontMetrics().height() + 2) + 12);
    // The form follows the debugger, unless it holds something that has not been applied.
    if (session_.program() && std::exchange(present_, snapshot.run.launch) != present_ &&
        !apply_->isEnabled())
      choose(present_);
  }

  void list_devices() {
    const QSignalBlocker quiet(devices_);
    const QString before = devices_->currentText();
    devices_->clear();
    for (const DeviceProfile& profile : session_.profiles()) {
      if (session_.launch() == nullptr || !profile.limits_for(session_.launch()->api)) continue;
      devices_->addItem(shown(profile.name), static_cast<int>(&profile - session_.profiles().data()));
      devices_->setItemData(devices_->count() - 1, tooltip(shown(profile.description)), Qt::ToolTipRole);
    }
    if (!before.isEmpty()) device_ = before;
    devices_->setCurrentIndex(std::max(devices_->findText(device_), 0));
    check();
  }

  QLineEdit* add_field(const QString& title, const std::string& text, const QString& tip) {
    QLineEdit* field = text_field("launch " + title);
    field->setText(shown(text));
    field->setCursorPosition(0);
    field->setToolTip(tooltip(tip));
    connect(field, &QLineEdit::textEdited, this, [this] { check(); });
    connect(field, &QLineEdit::returnPressed, apply_, &QPushButton::click, Qt::QueuedConnection);
    QLabel* label = plain_label(title);
    label->setWordWrap(false);
    form_->addRow(label, field);
    return fields_.emplace_back(field);
  }

  void choose(std::size_t launch) {
    fields_.clear();
    while (form_->rowCount() > 0) form_->removeRow(0);
    if (const Program* program = session_.program().get()) {
      chosen_ = launch < program->launches.size() ? launch : 0;
      const KernelSignature& kernel = program->kernels[chosen_];
      applied_ = fields_of(program->plan.launches[chosen_], kernel);
      const bool is_cuda = kernel.api == Api::Cuda;
      form_->addRow(plain_label(QString("Launch %1: ").arg(chosen_ + 1) + shown(kernel.name)));
      add_field(is_cuda && !applied_.local.empty() ? "grid" : "global", applied_.outer,
                "Such as 1024 or 64x64");
      add_field(is_cuda ? "block" : "local", applied_.local, "Such as 64 or 8x8")
          ->setPlaceholderText("chosen by the device");
      for (const LaunchFields::Argument& argument : applied_.arguments)
        add_field(shown(argument.name), argument.text, shown(argument.declaration))
            ->setReadOnly(!argument.is_editable);
      for (QLineEdit* field : fields_) {
        if (field->isReadOnly()) field->setStyleSheet("border: none; background: transparent");
      }
    }
    check();
  }

  [[nodiscard]] LaunchFields typed() const {
    LaunchFields fields = applied_;
    fields.outer = fields_.at(0)->text().trimmed().toStdString();
    fields.local = fields_.at(1)->text().trimmed().toStdString();
    for (std::size_t index = 0; index < fields.arguments.size(); ++index) {
      if (fields.arguments[index].is_editable)
        fields.arguments[index].text = fields_.at(index + 2)->text().toStdString();
    }
    return fields;
  }

  void check() {
    mend_->hide();
    apply_->setEnabled(false);
    fit_->clear();
    const Program* program = session_.program().get();
    if (program == nullptr || fields_.empty() || devices_->count() == 0) return;
    const KernelSignature& kernel = program->kernels[chosen_];
    try {
      const DeviceLimits limits = session_.profiles()
                                      .at(devices_->currentData().toInt())
                                      .limits_for(kernel.api)
                                      .value_or(DeviceLimits{});
      const Fit fit = check_fit(program->plan, chosen_, kernel, typed(), limits);
      fit_->setText(fit.faults.empty() ? "\u2713 It fits this device."
                                       : "\u2717 It does not fit: " + shown(fit.faults.front()) + '.');
      apply_->setEnabled(typed() != applied_);
      mended_ = fit.mended.value_or(applied_);
      mend_->setText((kernel.api == Api::Cuda ? "Use a block of " : "Use a local size of ") +
                     shown(mended_.local));
      mend_->setVisible(fit.mended.has_value());
    } catch (const InputError& error) {
      fit_->setText("\u2717 " + shown(error.what()));
    }
  }

  void mend() {
    fields_.at(0)->setText(shown(mended_.outer));
    fields_.at(1)->setText(shown(mended_.local));
    check();
  }

  void go_to(bool end) {
    session_.go([end, launch = chosen_](Inspection& inspection) {
      debug::Stop stop = inspection.debugger().go_to(debug::RunId{launch + (end ? 1 : 0)});
      return end || stop.reason != debug::Stop::Reason::Arrived
                 ? stop
                 : inspection.debugger().move({debug::Motion::Step});
    });
  }

  Session& session_;
  ItemView* list_ = new ItemView("launches", 0);
  QFormLayout* form_ = new QFormLayout;
  QComboBox* devices_ = new QComboBox;
  QLabel* fit_ = plain_label({}, "fit");
  QPushButton* mend_ = push_button("Mend", [this] { mend(); });
  QPushButton* apply_ = push_button("Apply", [this] { session_.edit_launch(chosen_, typed()); });
  QPushButton* revert_ = push_button("Undo the applied edits", [this] { session_.revert_launches(); });
  std::vector<QLineEdit*> fields_;
  std::size_t chosen_ = 0;
  std::size_t present_ = 0;
  QString device_;
  LaunchFields applied_;
  LaunchFields mended_;
};

}  // namespace

QWidget* launches_panel(Session& session) { return new LaunchesPanel(session); }

}  // namespace kernscope::core::gui
