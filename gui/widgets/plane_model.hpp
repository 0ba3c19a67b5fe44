#pragma once

#include <QAbstractTableModel>

#include "model/view/plane.hpp"

namespace kernscope::core::gui {

/// A plane's values, read only as cells are shown.
class PlaneModel final : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// Views keep their place if the size stays.
  void show_plane(std::shared_ptr<const Plane> plane);
  [[nodiscard]] const std::shared_ptr<const Plane>& plane() const { return plane_; }
  /// Nothing for the cells after the end of a wrapped axis.
  [[nodiscard]] std::optional<std::uint64_t> position_of(const QModelIndex& index) const;
  [[nodiscard]] QModelIndex index_of(std::uint64_t position) const;

  [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  std::shared_ptr<const Plane> plane_;
};

}  // namespace kernscope::core::gui
