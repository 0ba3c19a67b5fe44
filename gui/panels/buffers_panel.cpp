#include <QComboBox>
#include <QHeaderView>
#include <QMenu>
#include <QSpinBox>
#include <QSplitter>
#include <QTableView>

#include "gui/panels/element_menu.hpp"
#include "gui/panels/panels.hpp"
#include "gui/widgets/layout.hpp"
#include "gui/widgets/map_view.hpp"
#include "gui/widgets/plane_model.hpp"
#include "gui/widgets/text.hpp"
#include "gui/widgets/theme.hpp"
#include "model/view/export.hpp"
#include "model/view/slice_text.hpp"

namespace kernscope::core::gui {
namespace {

/// For the extremes, and a sample of the other values.
int letters_needed(const Plane& plane) {
  constexpr std::uint64_t kSamples = 211;
  const ArraySlice& slice = plane.slice();
  std::size_t most = std::max({std::size_t{6}, slice.text(plane.statistics().lowest).size(),
                               slice.text(plane.statistics().highest).size()});
  for (std::uint64_t position = 0; position < slice.size(); position += slice.size() / kSamples + 1)
    most = std::max(most, slice.text(position).size());
  return static_cast<int>(most) + 1;
}

class BuffersPanel final : public QWidget {
 public:
  explicit BuffersPanel(Session& session) : session_(session) {
    names_->setObjectName("buffer");
    names_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    look_->setObjectName("look");
    look_->addItems({"Heat map", "Image"});
    plane_->setObjectName("slice");
    plane_->setPrefix("slice ");
    row_length_->setObjectName("row length");
    row_length_->setRange(0, 1 << 20);
    row_length_->setPrefix("rows of ");
    row_length_->setSpecialValueText("rows: automatic");
    row_length_->setKeyboardTracking(false);
    table_->setObjectName("values");
    table_->setModel(model_);
    table_->setFont(code_font());
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setContextMenuPolicy(Qt::CustomContextMenu);
    table_->setCornerButtonEnabled(false);
    table_->verticalHeader()->setMinimumSectionSize(8);
    table_->verticalHeader()->setDefaultSectionSize(table_->fontMetrics().height() + 4);
    auto* halves = new QSplitter;
    halves->addWidget(table_);
    halves->addWidget(map_);
    halves->setSizes({600, 400});
    column_of({row_of({names_, look_, plane_, row_length_, index_, nullptr,
                       push_button("Export\u2026", [this] { choose_export(); })}),
               halves, statistics_},
              halves, this);
    connect_controls();
    show_plane(nullptr);
  }

 private:
  void connect_controls() {
    connect(names_, &QComboBox::currentIndexChanged, this, [this] {
      for (QSpinBox* box : {plane_, row_length_}) {
        const QSignalBlocker quiet(box);
        box->setValue(0);
      }
      follow();
    });
    connect(look_, &QComboBox::currentIndexChanged, this, [this] { follow(); });
    for (const QSpinBox* box : {plane_, row_length_})
      connect(box, &QSpinBox::valueChanged, this, [this] { follow(); });
    connect(index_, &QLineEdit::returnPressed, this, [this] { go_to_index(); });
    connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& index) { map_->select(model_->position_of(index)); });
    connect(table_, &QWidget::customContextMenuRequested, this, [this](QPoint point) {
      if (const auto position = model_->position_of(table_->indexAt(point)))
        offer_menu(*position, table_->viewport()->mapToGlobal(point));
    });
    map_->on_select = [this](std::uint64_t position) { table_->setCurrentIndex(model_->index_of(position)); };
    map_->on_menu = [this](std::uint64_t position, QPoint point) { offer_menu(position, point); };
    connect(&session_, &Session::panel_shown, this, [this](const QString& title, bool is_shown) {
      if (title == "Buffers" && std::exchange(is_shown_, is_shown) != is_shown) follow();
    });
    connect(&session_, &Session::opened, this, [this] { names_->clear(); });
    connect(&session_, &Session::updated, this, [this] { list_buffers(); });
    connect(&session_, &Session::plane_ready, this,
            [this](const BufferName& buffer, const std::shared_ptr<const Plane>& plane) {
              if (buffer == chosen()) show_plane(plane);
            });
    connect(&session_, &Session::element_wanted, this,
            [this](const BufferName& buffer, std::uint64_t component) {
              wanted_ = component;
              names_->setCurrentIndex(index_of(buffer));
              follow();
            });
  }

  [[nodiscard]] std::optional<BufferName> chosen() const {
    return names_->currentIndex() < 0 ? std::nullopt : std::optional(buffers_.at(names_->currentIndex()));
  }
  [[nodiscard]] int index_of(const BufferName& buffer) const {
    return static_cast<int>(std::ranges::find(buffers_, buffer) - buffers_.begin());
  }

  void list_buffers() {
    const std::optional<BufferName> before = chosen();
    std::vector<BufferName> present = session_.snapshot().buffers;
    if (!session_.program()) show_plane(nullptr);
    // A local array stays chosen between groups.
    if (before && std::ranges::count(present, *before) == 0 && (before->is_local || !session_.program()))
      present.push_back(*before);
    if (present == buffers_ && before) return;
    const QSignalBlocker quiet(names_);
    buffers_ = present;
    names_->clear();
    for (const auto& [name, is_local] : buffers_) names_->addItem(shown(name) + (is_local ? " (local)" : ""));
    if (before && std::ranges::count(buffers_, *before) != 0) names_->setCurrentIndex(index_of(*before));
    if (chosen() != before) follow();
  }

  void follow() {
    // A hidden panel costs nothing at each step.
    session_.follow_buffer(is_shown_ ? chosen() : std::nullopt,
                           {static_cast<std::uint64_t>(plane_->value()),
                            static_cast<std::uint64_t>(row_length_->value()), look_->currentIndex() == 1});
  }

  void show_plane(const std::shared_ptr<const Plane>& plane) {
    model_->show_plane(plane);
    map_->show_plane(plane, chosen().value_or(BufferName{}).is_local
                                ? "Local memory exists only while its group is under way."
                                : "There is no buffer to show.");
    plane_->setVisible(plane && plane->planes() > 1);
    row_length_->setVisible(plane && plane->contents().array.type.shape.size() == 1);
    statistics_->setText(
        plane ? shown(type_text(plane->contents().array.type) + ", " + statistics_text(*plane)) : "");
    if (!plane) return;
    const QSignalBlocker quiet(plane_);
    plane_->setMaximum(static_cast<int>(std::min<std::uint64_t>(plane->planes() - 1, INT_MAX)));
    plane_->setSuffix(QString(" of 0\u2013%1").arg(plane_->maximum()));
    table_->horizontalHeader()->setDefaultSectionSize(
        letters_needed(*plane) * table_->fontMetrics().horizontalAdvance('0') + 10);
    if (const auto component = std::exchange(wanted_, std::nullopt)) reveal(*component);
  }

  void reveal(std::uint64_t component) {
    const auto [plane, position] = model_->plane()->locate(component);
    if (plane == model_->plane()->choice().index) {
      table_->setCurrentIndex(model_->index_of(position));
      table_->scrollTo(table_->currentIndex(), QAbstractItemView::PositionAtCenter);
      return;
    }
    wanted_ = component;
    plane_->setValue(static_cast<int>(plane));
  }

  void go_to_index() {
    try {
      if (model_->plane())
        reveal(parse_component(model_->plane()->contents().array.type, index_->text().toStdString()));
    } catch (const InputError& error) {
      Q_EMIT session_.failed(shown(error.what()));
    }
  }

  void offer_menu(std::uint64_t position, QPoint point) {
    if (const auto buffer = chosen())
      element_menu(session_, *buffer, model_->plane()->component(position), this)->popup(point);
  }

  void choose_export() {
    if (!model_->plane()) return;
    const auto save = [this, plane = model_->plane()](const QString& file) {
      session_.ask([plane, path = file.toStdString()](Inspection&) {
        export_plane(*plane, path);
        return Worker::Reply();
      });
    };
    QFileDialog* dialog = ask_for_file(this, "Export the buffer", shown(session_.file()),
                                       "The whole buffer, for NumPy (*.npy);;This slice as a table "
                                       "(*.csv);;This slice as a heat map (*.png)",
                                       "npy", save);
    connect(dialog, &QFileDialog::filterSelected, dialog,
            [dialog](const QString& filter) { dialog->setDefaultSuffix(filter.right(4).left(3)); });
  }

  Session& session_;
  QComboBox* names_ = new QComboBox;
  QComboBox* look_ = new QComboBox;
  QSpinBox* plane_ = new QSpinBox;
  QSpinBox* row_length_ = new QSpinBox;
  QLineEdit* index_ = text_field("index", "Go to index");
  PlaneModel* model_ = new PlaneModel(this);
  QTableView* table_ = new QTableView;
  MapView* map_ = new MapView("buffer map", "just changed");
  QLabel* statistics_ = plain_label({}, "statistics");
  std::vector<BufferName> buffers_;
  bool is_shown_ = false;
  std::optional<std::uint64_t> wanted_;  ///< A component to show when its plane comes.
};

}  // namespace

QWidget* buffers_panel(Session& session) { return new BuffersPanel(session); }

}  // namespace kernscope::core::gui
