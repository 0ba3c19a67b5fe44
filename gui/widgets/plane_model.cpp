#include "gui/widgets/plane_model.hpp"

#include "gui/widgets/text.hpp"
#include "gui/widgets/theme.hpp"

namespace kernscope::core::gui {
namespace {

/// A header keeps something for each section, and counts their pixels in 31 bits.
constexpr std::uint64_t kMostSections = 1 << 22;

std::pair<int, int> size_of(const std::shared_ptr<const Plane>& plane) {
  if (!plane) return {};
  return {std::min(plane->map().rows(), kMostSections), std::min(plane->map().columns(), kMostSections)};
}

}  // namespace

void PlaneModel::show_plane(std::shared_ptr<const Plane> plane) {
  const bool is_resized = !plane || size_of(plane) != size_of(plane_);
  if (is_resized) beginResetModel();
  plane_ = std::move(plane);
  if (is_resized) {
    endResetModel();
    return;
  }
  Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
  Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
  Q_EMIT headerDataChanged(Qt::Vertical, 0, rowCount() - 1);
}

int PlaneModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : size_of(plane_).first;
}
int PlaneModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : size_of(plane_).second;
}

std::optional<std::uint64_t> PlaneModel::position_of(const QModelIndex& index) const {
  if (!index.isValid()) return std::nullopt;
  const std::uint64_t position = index.row() * plane_->map().columns() + index.column();
  return position < plane_->slice().size() ? std::optional(position) : std::nullopt;
}

QModelIndex PlaneModel::index_of(std::uint64_t position) const {
  const std::uint64_t columns = plane_->map().columns();
  return index(static_cast<int>(std::min(position / columns, kMostSections)),
               static_cast<int>(std::min(position % columns, kMostSections)));
}

QVariant PlaneModel::data(const QModelIndex& index, int role) const {
  const std::optional<std::uint64_t> position = position_of(index);
  if (!position) return {};
  const ArraySlice& slice = plane_->slice();
  const HeatMap::Kind kind = HeatMap::kind_of(slice.value(*position), slice.is_written(*position));
  const bool is_unwritten = kind == HeatMap::Kind::NeverWritten;
  const bool is_odd = !is_unwritten && kind != HeatMap::Kind::Finite;
  switch (role) {
    case Qt::DisplayRole: return is_unwritten ? "?" : shown(slice.text(*position));
    case Qt::TextAlignmentRole: return (Qt::AlignRight | Qt::AlignVCenter).toInt();
    case Qt::ToolTipRole:
      return tooltip(shown(plane_->subscript(*position) +
                           (is_unwritten ? " was never written" : " = " + slice.text(*position)) +
                           (plane_->is_marked(*position) ? ", just changed" : "")));
    case Qt::ForegroundRole: return is_odd ? QVariant(ink(Ink::Error)) : QVariant();
    case Qt::BackgroundRole:
      if (plane_->is_marked(*position)) return wash(Ink::Changed);
      if (is_unwritten) return wash(Ink::Faint);
      return is_odd ? QVariant(wash(Ink::Error)) : QVariant();
    default: return {};
  }
}

QVariant PlaneModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role != Qt::DisplayRole || !plane_) return {};
  const ArrayType& type = plane_->contents().array.type;
  const unsigned width = std::max(type.element.width, plane_->channels());
  const bool is_wrapped = type.shape.size() < 2;
  if (orientation == Qt::Vertical)
    return QString::number(is_wrapped ? section * plane_->map().columns() / width : section);
  const QString element = (is_wrapped && rowCount() > 1 ? "+" : "") + QString::number(section / width);
  if (width == 1) return element;
  return element +
         (width <= 4 ? QString('.') + "xyzw"[section % width] : ".s" + QString::number(section % width, 16));
}

}  // namespace kernscope::core::gui
