#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "model/view/array_slice.hpp"

namespace kernscope::core {

using Colour = std::array<std::uint8_t, 3>;

/// The values at the two ends of the colour scale.
struct ValueRange {
  double low = 0;
  double high = 0;

  bool operator==(const ValueRange&) const = default;
};

/// A slice as a picture. The last axis runs across, with a vector's components side by side, and the others
/// down; a single axis is wrapped.
class HeatMap {
 public:
  /// Of the values in one cell, the kind that comes last here shows.
  enum class Kind : std::uint8_t { Outside, Finite, NeverWritten, Infinite, NaN };

  struct Cell {
    Kind kind = Kind::Outside;
    double level = 0;  ///< From 0 to 1.
  };

  /// Without a range it takes that of the finite values. Throws InputError for an empty slice.
  /// `wrap` is the elements in a row, for a single axis; with 0 the picture is about square.
  HeatMap(const ArraySlice& slice, std::optional<ValueRange> range, std::uint64_t wrap = 0);

  static Kind kind_of(double value, bool is_written) {
    if (!is_written) return Kind::NeverWritten;
    if (std::isfinite(value)) return Kind::Finite;
    return std::isnan(value) ? Kind::NaN : Kind::Infinite;
  }

  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  [[nodiscard]] std::uint64_t columns() const { return columns_; }
  [[nodiscard]] ValueRange range() const { return range_; }
  /// For a position in the slice.
  [[nodiscard]] Cell cell_at(std::uint64_t position) const;
  /// The mean of a block that starts there.
  [[nodiscard]] Cell cell(std::uint64_t row, std::uint64_t column, std::uint64_t height = 1,
                          std::uint64_t width = 1) const;

 private:
  const ArraySlice& slice_;
  std::uint64_t rows_ = 0;
  std::uint64_t columns_ = 1;
  ValueRange range_;
};

/// The scale rises in brightness, so it reads without colour vision too.
Colour colour_of(const HeatMap::Cell& cell);

/// With a legend, and within that many columns. Without colour it is drawn in ASCII.
std::string heat_map_text(const HeatMap& map, unsigned width, bool colour);

/// The bytes of a PNG file, with `scale` by `scale` pixels for each value.
std::string heat_map_png(const HeatMap& map, unsigned scale);

}  // namespace kernscope::core
