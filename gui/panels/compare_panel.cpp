#include <QComboBox>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <QSplitter>
#include <QStackedWidget>
#include <cmath>

#include "gui/panels/device_choice.hpp"
#include "gui/panels/panels.hpp"
#include "gui/panels/ulp_histogram.hpp"
#include "gui/widgets/item_view.hpp"
#include "gui/widgets/layout.hpp"
#include "gui/widgets/map_view.hpp"
#include "gui/widgets/text.hpp"
#include "library/session/inspection/side_by_side.hpp"

namespace kernscope::core::gui {
namespace {

constexpr const char* kInvitation =
    "Choose a device or a recording, and press Compare. Both sides run the whole launch file.";

class ComparePanel final : public QWidget {
 public:
  explicit ComparePanel(Session& session) : session_(session) {
    against_->setObjectName("against");
    against_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    against_->setMinimumContentsLength(32);
    bound_->setObjectName("tolerance kind");
    bound_->addItems({"default tolerance", "within ulp", "within relative", "within absolute", "same bits"});
    amount_->setMaximumWidth(70);
    amount_->hide();
    names_->setObjectName("compared buffer");
    names_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    plane_->setPrefix("slice ");
    cause_->setObjectName("cause");
    cause_->setReadOnly(true);
    cause_->setMinimumHeight(30);
    notice_->setAlignment(Qt::AlignCenter);
    pages_->addWidget(notice_);
    pages_->addWidget(results());
    column_of({row_of({against_, bound_, amount_, push_button("Compare", [this] { compare(); }), nullptr,
                       names_, plane_}),
               pages_},
              pages_, this);

    connect(against_, &QComboBox::activated, this, [this](int index) {
      if (index == against_->count() - 1) choose_recording();
    });
    connect(bound_, &QComboBox::currentIndexChanged, this, [this](int index) {
      amount_->setVisible(index >= 1 && index <= 3);
      amount_->setText(index == 1 ? "4" : "1e-5");
      if (result_) compare();
    });
    connect(amount_, &QLineEdit::returnPressed, this, [this] { compare(); });
    connect(names_, &QComboBox::currentIndexChanged, this, [this] { show_buffer(); });
    connect(plane_, &QSpinBox::valueChanged, this, [this] { draw(); });
    connect(&session, &Session::devices_changed, this, [this] { list_devices(); });
    connect(&session, &Session::loaded, this, [this] {
      setEnabled(session_.program() != nullptr);
      list_devices();
      tell(kInvitation);
    });
  }

 private:
  QWidget* results() {
    auto* maps = new QWidget;
    auto* row = new QHBoxLayout(maps);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(14);
    for (std::size_t side = 0; side < maps_.size(); ++side) {
      MapView* map = maps_.at(side);
      titles_.at(side)->setAlignment(Qt::AlignCenter);
      row->addWidget(column_of({titles_.at(side), map}, map), 1);
      map->on_zoom = [this](const MapView::Zoom& zoom) {
        for (MapView* each : maps_) each->set_zoom(zoom);
      };
      map->on_select = [this](std::uint64_t position) { select(planes_.front()->component(position)); };
      map->on_activate = [this](std::uint64_t) { go_to_writer(); };
    }
    worst_->on_choice(
        [this](const QModelIndex& index) { select(buffer().comparison.result.worst.at(index.row())); });
    connect(worst_, &QTreeView::doubleClicked, this, [this] { go_to_writer(); });
    auto* halves = new QSplitter;
    halves->addWidget(column_of({maps, row_of({element_, writer_}, element_)}, maps));
    halves->addWidget(column_of({cause_, histogram_, worst_}, cause_));
    halves->setSizes({590, 400});
    worst_->setFixedHeight(4 * fontMetrics().height() + 7);
    return halves;
  }

  void list_devices() {
    const QString before = against_->currentData().toString();
    against_->clear();
    add_suitable_devices(*against_, session_);
    for (const QString& file : recordings_) against_->addItem(QFileInfo(file).fileName(), file);
    against_->addItem("A recording\u2026");
    against_->setCurrentIndex(std::max(before.isEmpty() ? 0 : against_->findData(before), 0));
  }

  void choose_recording() {
    const auto use = [this](const QString& file) {
      if (!recordings_.contains(file)) recordings_ << file;
      list_devices();
      against_->setCurrentIndex(against_->findData(file));
      compare();
    };
    ask_for_file(this, "Compare with a recording", shown(session_.file()),
                 "Recordings (*.ksr);;All files (*)", "", use);
  }

  void tell(const QString& text) {
    result_.reset();
    planes_ = {};
    for (MapView* map : maps_) map->show_plane(nullptr);
    names_->clear();
    names_->hide();
    plane_->hide();
    notice_->setText(text);
    pages_->setCurrentIndex(0);
  }

  [[nodiscard]] std::optional<Tolerance> tolerance() const {
    if (bound_->currentIndex() == 0) return std::nullopt;
    if (bound_->currentIndex() == 4) return Tolerance{.bits = true};
    const double amount = to_double(parse_number(amount_->text().trimmed().toStdString()).value_or(-1.0));
    if (std::isnan(amount) || amount < 0 || amount >= 0x1p63)
      throw InputError("The tolerance must be a number, 0 or more.");
    if (bound_->currentIndex() == 1) return Tolerance{.ulp = static_cast<std::uint64_t>(amount)};
    return bound_->currentIndex() == 2 ? Tolerance{.rel = amount} : Tolerance{.abs = amount};
  }

  void compare() {
    const std::string against = against_->currentData().toString().toStdString();
    if (against.empty()) {
      choose_recording();
      return;
    }
    try {
      const auto job = [this, against, bound = tolerance(),
                        program = session_.program()](RunControl& control) -> Worker::Reply {
        return [this, result = std::make_shared<const SideBySide>(compare_side_by_side(
                          program->plan, against, bound, control))] { show_result(result); };
      };
      tell("Running both sides\u2026");
      session_.work_aside("Comparing", job, [this](const Failure& failure) { tell(failure_text(failure)); });
    } catch (const InputError& error) {
      Q_EMIT session_.failed(shown(error.what()));
    }
  }

  void show_result(const std::shared_ptr<const SideBySide>& result) {
    if (result->buffers.empty()) {
      tell("Both sides have run, but there is no buffer to compare.");
      return;
    }
    result_ = result;
    const QSignalBlocker quiet(names_);
    for (const ComparedBuffer& each : result->buffers) {
      const std::uint64_t differing = each.comparison.result.differing;
      names_->addItem(shown(each.comparison.buffer) +
                      (differing == 0
                           ? ": agrees"
                           : QString(": %L1 differ%2").arg(differing).arg(differing == 1 ? "s" : "")));
    }
    const auto gravity = [&](const ComparedBuffer& each) {
      const bool is_output = !find_named(session_.program()->plan.buffers, each.comparison.buffer)->contents;
      return std::tuple(each.comparison.result.differing, each.comparison.result.largest_error, is_output);
    };
    names_->setCurrentIndex(
        static_cast<int>(std::ranges::max_element(result->buffers, {}, gravity) - result->buffers.begin()));
    names_->show();
    titles_[1]->setText(shown(result->against));
    pages_->setCurrentIndex(1);
    show_buffer();
  }

  [[nodiscard]] const ComparedBuffer& buffer() const { return result_->buffers.at(names_->currentIndex()); }

  void show_buffer() {
    if (!result_) return;
    const BufferComparison& comparison = buffer().comparison;
    cause_->setPlainText(shown(verdict_text(comparison)));
    histogram_->show_counts(comparison.result);
    std::vector<Item> rows;
    rows.reserve(comparison.worst.size());
    for (const DifferingValue& value : comparison.worst)
      rows.push_back({.cells = {shown(value.subscript), shown(value.got), shown(value.expected),
                                value.writer ? short_place(value.writer->where) : ""}});
    worst_->show_items({"Worst", "emulator", shown(result_->against), "Written at"}, std::move(rows),
                       "No value is beyond the tolerance.");
    const QSignalBlocker quiet(plane_);
    plane_->setValue(0);
    planes_ = {};
    selected_ = comparison.result.worst.empty() ? 0 : comparison.result.worst.front();
    draw(true);
  }

  void draw(bool follows_selection = false) {
    const auto job = [this, follows_selection, result = result_, index = names_->currentIndex(),
                      slice = plane_->value()](RunControl&) -> Worker::Reply {
      return [this, follows_selection, planes = result->buffers.at(index).planes(slice)] {
        planes_ = planes;
        for (std::size_t side = 0; side < maps_.size(); ++side) maps_.at(side)->show_plane(planes.at(side));
        plane_->setMaximum(static_cast<int>(std::min<std::uint64_t>(planes[0]->planes() - 1, INT_MAX)));
        plane_->setVisible(planes[0]->planes() > 1);
        select(follows_selection ? selected_ : planes[0]->component(planes[0]->locate(selected_).second));
      };
    };
    session_.work_aside("Drawing", job, [this](const Failure& failure) { tell(failure_text(failure)); });
  }

  void select(std::uint64_t component) {
    selected_ = component;
    if (!planes_.front()) return;
    const auto [plane, position] = planes_.front()->locate(component);
    if (plane != planes_.front()->choice().index) {
      plane_->setValue(static_cast<int>(plane));
      return;
    }
    for (MapView* map : maps_) map->select(position);
    const auto text = [&, at = position](std::size_t side) {
      return planes_.at(side)->slice().is_written(at) ? planes_.at(side)->slice().text(at) : "never written";
    };
    element_->setText(shown(buffer().comparison.buffer + planes_.front()->subscript(position) + " is " +
                            text(0) + " in the emulator, and " + text(1) + " on " + result_->against));
  }

  void go_to_writer() {
    const BufferName name{buffer().comparison.buffer};
    session_.go([name, component = selected_](Inspection& inspection) {
      return inspection.go_to_last_write(inspection.element_of(name, component));
    });
    Q_EMIT session_.element_wanted(name, selected_);
  }

  Session& session_;
  QComboBox* against_ = new QComboBox;
  QComboBox* bound_ = new QComboBox;
  QLineEdit* amount_ = text_field("tolerance");
  QComboBox* names_ = new QComboBox;
  QSpinBox* plane_ = new QSpinBox;
  QStackedWidget* pages_ = new QStackedWidget;
  QLabel* notice_ = plain_label(kInvitation, "compare notice");
  std::array<QLabel*, 3> titles_{plain_label("emulator"), plain_label(), plain_label("absolute error")};
  std::array<MapView*, 3> maps_{new MapView("emulator map", ""), new MapView("device map", ""),
                                new MapView("error map", "beyond the tolerance")};
  QLabel* element_ = plain_label({}, "compared element");
  QPushButton* writer_ = push_button("Go to its writer", [this] { go_to_writer(); });
  QPlainTextEdit* cause_ = new QPlainTextEdit;
  UlpHistogram* histogram_ = new UlpHistogram;
  ItemView* worst_ = new ItemView("worst", 3);
  QStringList recordings_;
  std::shared_ptr<const SideBySide> result_;
  std::array<std::shared_ptr<const Plane>, 3> planes_;
  std::uint64_t selected_ = 0;  ///< A component.
};

}  // namespace

QWidget* compare_panel(Session& session) { return new ComparePanel(session); }

}  // namespace kernscope::core::gui
