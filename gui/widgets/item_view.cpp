#include "gui/widgets/item_view.hpp"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>

namespace kernscope::gui {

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
  int used = 0;
  for (int column = 0; column < columns; ++column) {
    if (column == wide_column_) continue;
    const int wanted = std::max(sizeHintForColumn(column) + 8, header()->sectionSizeHint(column));
    setColumnWidth(column, std::min(wanted, std::max(room * 3 / 10, wide_column_ < 0 ? 240 : 60)));
    used += columnWidth(column);
  }
  if (wide_column_ >= 0) setColumnWidth(wide_column_, std::max(room - used, 60));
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

}  // namespace kernscope::gui
