#pragma once

#include <QTreeView>

#include "gui/widgets/item_model.hpp"

namespace kernscope::core::gui {

/// Fits its columns to their contents, and explains itself while it is empty.
class ItemView final : public QTreeView {
 public:
  /// The wide column takes what the others leave; with -1, none does.
  ItemView(const char* name, int wide_column);

  void show_items(const QStringList& headings, std::vector<Item> rows, const QString& if_empty);
  /// For a click or Enter.
  void on_choice(const std::function<void(const QModelIndex&)>& action);

  ItemModel items;
  std::function<void(const Item&, bool)> on_toggle;
  std::function<void(const QModelIndex&)> on_delete;

 private:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void open_rows(const QModelIndex& parent);
  void fit_columns();

  int wide_column_;
  QString if_empty_;
  std::function<void(const QModelIndex&)> on_enter_;
  bool is_restoring_ = false;
};

/// Fills an empty widget with faint text.
void paint_explanation(QWidget& widget, const QString& text);

}  // namespace kernscope::core::gui
