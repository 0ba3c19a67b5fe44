#pragma once

#include <QAbstractItemModel>
#include <functional>
#include <map>
#include <optional>

#include "gui/widgets/theme.hpp"

namespace kernscope::core::gui {

/// A row of a list, table or tree.
struct Item {
  QString key;
  QStringList cells;
  QString tip;              ///< Left out, each cell's own text.
  std::map<int, Ink> inks;  ///< By column.
  std::optional<Ink> band;  ///< Behind the whole row.
  int editable_column = -1;
  std::optional<bool> checked;
  bool is_open = false;
  std::vector<Item> children;
};

/// Shows items that are replaced as a whole.
class ItemModel final : public QAbstractItemModel {
 public:
  using QAbstractItemModel::QAbstractItemModel;

  /// With the same headings and keys as before, views keep their selections and editors, and it returns
  /// false.
  bool replace(const QStringList& headings, std::vector<Item> items);
  [[nodiscard]] const Item& item_at(const QModelIndex& index) const;

  [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  [[nodiscard]] QModelIndex parent(const QModelIndex& child) const override;
  [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

  // The items change only when their owner replaces them.
  std::function<void(const Item&, const QString&)> on_edit;
  std::function<void(const Item&, bool)> on_check;

 private:
  void note_parents(const Item& parent);
  void update(const QModelIndex& parent, Item& own, Item& fresh);

  QStringList headings_;
  Item root_;
  std::map<const Item*, const Item*> parents_;
};

}  // namespace kernscope::core::gui
