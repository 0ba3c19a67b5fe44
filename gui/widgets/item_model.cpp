#include "gui/widgets/item_model.hpp"

#include <algorithm>

#include "gui/widgets/text.hpp"

namespace kernscope::core::gui {
namespace {

bool have_one_shape(const Item& a, const Item& b) {
  return a.key == b.key && std::ranges::equal(a.children, b.children, have_one_shape);
}

}  // namespace

bool ItemModel::replace(const QStringList& headings, std::vector<Item> items) {
  Item fresh{.children = std::move(items)};
  if (headings == headings_ && have_one_shape(root_, fresh)) {
    update({}, root_, fresh);
    return false;
  }
  beginResetModel();
  headings_ = headings;
  root_ = std::move(fresh);
  parents_.clear();
  note_parents(root_);
  endResetModel();
  return true;
}

void ItemModel::note_parents(const Item& parent) {
  for (const Item& child : parent.children) {
    parents_[&child] = &parent;
    note_parents(child);
  }
}

void ItemModel::update(const QModelIndex& parent, Item& own, Item& fresh) {
  const int rows = static_cast<int>(own.children.size());
  for (int row = 0; row < rows; ++row) update(index(row, 0, parent), own.children[row], fresh.children[row]);
  // Indices point into the old children.
  fresh.children = std::move(own.children);
  own = std::move(fresh);
  if (rows != 0) Q_EMIT dataChanged(index(0, 0, parent), index(rows - 1, columnCount() - 1, parent));
}

const Item& ItemModel::item_at(const QModelIndex& index) const {
  return index.isValid() ? *static_cast<const Item*>(index.constInternalPointer()) : root_;
}

QModelIndex ItemModel::index(int row, int column, const QModelIndex& parent) const {
  return hasIndex(row, column, parent) ? createIndex(row, column, &item_at(parent).children[row])
                                       : QModelIndex();
}

QModelIndex ItemModel::parent(const QModelIndex& child) const {
  const Item* above = child.isValid() ? parents_.at(&item_at(child)) : &root_;
  if (above == &root_) return {};
  return createIndex(static_cast<int>(above - parents_.at(above)->children.data()), 0, above);
}

int ItemModel::rowCount(const QModelIndex& parent) const {
  return parent.column() > 0 ? 0 : static_cast<int>(item_at(parent).children.size());
}

int ItemModel::columnCount(const QModelIndex& /*parent*/) const { return static_cast<int>(headings_.size()); }

QVariant ItemModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Item& item = item_at(index);
  const QString text = item.cells.value(index.column());
  const auto own_ink = item.inks.find(index.column());
  const bool has_ink = own_ink != item.inks.end();
  switch (role) {
    case Qt::DisplayRole:
    case Qt::EditRole: return text;
    case Qt::ToolTipRole: return tooltip(item.tip.isEmpty() ? text : item.tip);
    case Qt::ForegroundRole: return has_ink ? QVariant(ink(own_ink->second)) : QVariant();
    case Qt::BackgroundRole:
      if (has_ink && own_ink->second == Ink::Changed) return wash(Ink::Changed);
      return item.band ? QVariant(wash(*item.band)) : QVariant();
    case Qt::CheckStateRole:
      if (index.column() != 0 || !item.checked) return {};
      return *item.checked ? Qt::Checked : Qt::Unchecked;
    default: return {};
  }
}

QVariant ItemModel::headerData(int section, Qt::Orientation orientation, int role) const {
  return orientation == Qt::Horizontal && role == Qt::DisplayRole ? headings_.value(section) : QVariant();
}

Qt::ItemFlags ItemModel::flags(const QModelIndex& index) const {
  Qt::ItemFlags result = QAbstractItemModel::flags(index);
  if (!index.isValid()) return result;
  result.setFlag(Qt::ItemIsEditable, item_at(index).editable_column == index.column());
  return result.setFlag(Qt::ItemIsUserCheckable, index.column() == 0 && item_at(index).checked.has_value());
}

bool ItemModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (!index.isValid()) return false;
  if (role == Qt::CheckStateRole && on_check) on_check(item_at(index), value.toInt() == Qt::Checked);
  if (role == Qt::EditRole && on_edit && value != data(index, role))
    on_edit(item_at(index), value.toString());
  return true;
}

}  // namespace kernscope::core::gui
