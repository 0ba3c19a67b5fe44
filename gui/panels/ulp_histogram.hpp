#pragma once

#include <QWidget>

#include "model/data/compare.hpp"

namespace kernscope::core::gui {

/// How many values lie how many representable values apart. The bars' heights are logarithmic.
class UlpHistogram final : public QWidget {
 public:
  UlpHistogram();

  void show_counts(const Comparison& comparison);

 private:
  void paintEvent(QPaintEvent* event) override;

  decltype(Comparison::ulp_histogram) counts_{};
};

}  // namespace kernscope::core::gui
