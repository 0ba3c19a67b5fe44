#include "gui/widgets/item_view.hpp"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <numeric>

namespace kernscope::core::gui {

namespace {

constexpr int kWidestColumn = 260;

}  // namespace

void paint_explanation(QWidget& widget, const QString& text) {
  QPainter painter(&widget);
  painter.setPen(ink(Ink::Faint));
  painter.drawText(widget.rect().adjusted(8, 2, -8, -2), Qt::AlignCenter | Qt::TextWordWrap, text);
}

ItemView::ItemView(const char* name, int wide_column) : wide_column_(wide_column) {
  setObjectName(name);
  setModel(&items);
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setAllColumnsShowFocus(true);
  setIndentation(14);
  setMinimumHeight(40);
  header()->setStretchLastSection(false);
  header()->setMinimumSectionSize(20);
  const auto toggled = [this](const QModelIndex& index) {
    if (on_toggle && !is_restoring_) on_toggle(items.item_at(index), isExpanded(index));
  };
  connect(this, &QTreeView::expanded, this, toggled);
  connect(this, &QTreeView::collapsed, this, toggled);
}

void ItemView::on_choice(const std::function<void(const QModelIndex&)>& action) {
  connect(this, &QTreeView::clicked, this, action);
  on_enter_ = action;
}

void ItemView::open_rows(const QModelIndex& parent) {
  for (int row = 0; row < items.rowCount(parent); ++row) {
    const QModelIndex index = items.index(row, 0, parent);
    if (!items.item_at(index).is_open) continue;
    expand(index);
    open_rows(index);
  }
}

void ItemView::show_items(const QStringList& headings, std::vector<Item> rows, const QString& if_empty) {
  if_empty_ = if_empty;
  const int scrolled = verticalScrollBar()->value();
  setHeaderHidden(rows.empty());
  if (items.replace(headings, std::move(rows))) {
    is_restoring_ = true;
    open_rows({});
    is_restoring_ = false;
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
  }
  fit_columns();
  viewport()->update();
}

void ItemView::fit_columns() {
  const int columns = items.columnCount();
  const int room = viewport()->width();
  std::vector<int> widths(columns);
  for (int column = 0; column < columns; ++column)
    widths[column] =
        std::min(std::max(sizeHintForColumn(column) + 6, header()->sectionSizeHint(column)), kWidestColumn);
  if (wide_column_ >= 0 && wide_column_ < columns) {
    // The others shrink alike, to leave it its share.
    const int share = std::min(std::exchange(widths[wide_column_], 0), room * 2 / 5);
    const int wanted = std::accumulate(widths.begin(), widths.end(), 1);
    for (int& width : widths) width = std::min(width, width * (room - share) / wanted);
    widths[wide_column_] = room - std::accumulate(widths.begin(), widths.end(), 0);
  }
  for (int column = 0; column < columns; ++column) setColumnWidth(column, widths[column]);
}

void ItemView::resizeEvent(QResizeEvent* event) {
  QTreeView::resizeEvent(event);
  fit_columns();
}

void ItemView::paintEvent(QPaintEvent* event) {
  QTreeView::paintEvent(event);
  if (items.rowCount() == 0) paint_explanation(*viewport(), if_empty_);
}

void ItemView::keyPressEvent(QKeyEvent* event) {
  const bool is_enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  const auto& action = is_enter ? on_enter_ : on_delete;
  if ((is_enter || event->key() == Qt::Key_Delete) && action && currentIndex().isValid() &&
      state() != EditingState) {
    action(currentIndex());
  } else {
    QTreeView::keyPressEvent(event);
  }
}

}  // namespace kernscope::core::gui
