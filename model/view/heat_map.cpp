#include "model/view/heat_map.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <bit>
#include <span>

#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "model/view/statistics.hpp"

namespace kernscope::core {
namespace {

using Kind = HeatMap::Kind;

constexpr auto kScale =
    std::to_array<Colour>({{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}});
constexpr std::string_view kRamp = ".:-=+*#%@";
constexpr std::uint64_t kLeastWrap = 16;
constexpr std::uint64_t kMostLines = 32;
constexpr std::string_view kPlain = "\x1b[0m";

std::uint64_t divided_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

char letter_of(const HeatMap::Cell& cell) {
  if (cell.kind != Kind::Finite) return std::string_view("  ?IN")[static_cast<std::size_t>(cell.kind)];
  return kRamp[std::lround(cell.level * static_cast<double>(kRamp.size() - 1))];
}

std::string half_blocks(const HeatMap::Cell& upper, const HeatMap::Cell& lower) {
  if (upper.kind == Kind::Outside) return " ";
  const std::string below =
      lower.kind == Kind::Outside ? "" : fmt::format(";48;2;{}", fmt::join(colour_of(lower), ";"));
  return fmt::format("\x1b[38;2;{}{}m\u2580{}", fmt::join(colour_of(upper), ";"), below, kPlain);
}

std::string legend(const HeatMap& map, bool colour) {
  const auto swatch = [&](const HeatMap::Cell& cell) {
    return colour ? half_blocks(cell, cell) : std::string(1, letter_of(cell));
  };
  std::string scale;
  for (std::size_t step = 0; step < kRamp.size(); ++step)
    scale += swatch({Kind::Finite, static_cast<double>(step) / static_cast<double>(kRamp.size() - 1)});
  return fmt::format("{:.6g} {} {:.6g}   {} never written   {} infinite   {} NaN\n", map.range().low, scale,
                     map.range().high, swatch({Kind::NeverWritten}), swatch({Kind::Infinite}),
                     swatch({Kind::NaN}));
}

}  // namespace

HeatMap::HeatMap(const ArraySlice& slice, std::optional<ValueRange> range, std::uint64_t wrap)
    : slice_(slice) {
  const std::uint64_t size = slice.size();
  if (size == 0) throw InputError("the slice is empty, so there is nothing to draw");
  std::span<const ArraySlice::Axis> axes = slice.axes();
  if (!axes.empty() && axes.back().is_component) {
    columns_ = axes.back().count;
    axes = axes.first(axes.size() - 1);
  }
  if (axes.size() > 1) {
    columns_ *= axes.back().count;
  } else if (!axes.empty()) {
    const auto side = static_cast<std::uint64_t>(std::ceil(std::sqrt(axes.back().count)));
    columns_ *= std::min(axes.back().count, wrap != 0 ? wrap : std::max(kLeastWrap, std::bit_ceil(side)));
  }
  rows_ = divided_up(size, columns_);
  if (range) {
    range_ = *range;
  } else if (const Statistics numbers = statistics_of(slice); numbers.finite != 0) {
    range_ = {slice.value(numbers.lowest), slice.value(numbers.highest)};
  }
}

HeatMap::Cell HeatMap::cell_at(std::uint64_t position) const {
  const double value = slice_.value(position);
  const Kind kind = kind_of(value, slice_.is_written(position));
  if (kind != Kind::Finite) return {kind};
  // Halved, so that the difference of any two doubles is finite.
  const double span = range_.high / 2 - range_.low / 2;
  if (span > 0) return {kind, std::clamp((value / 2 - range_.low / 2) / span, 0.0, 1.0)};
  return {kind, value > range_.high ? 1.0 : 0.0};
}

HeatMap::Cell HeatMap::cell(std::uint64_t row, std::uint64_t column, std::uint64_t height,
                            std::uint64_t width) const {
  const std::uint64_t size = slice_.size();
  Cell result;
  double finite = 0;
  for (std::uint64_t y = row; y < std::min(row + height, rows_); ++y) {
    const std::uint64_t end = std::min(size, y * columns_ + std::min(column + width, columns_));
    for (std::uint64_t position = y * columns_ + column; position < end; ++position) {
      const Cell own = cell_at(position);
      result.kind = std::max(result.kind, own.kind);
      result.level += own.level;
      ++finite;
    }
  }
  result.level /= std::max(finite, 1.0);
  return result;
}

Colour colour_of(const HeatMap::Cell& cell) {
  switch (cell.kind) {
    case Kind::Outside: return {0, 0, 0};
    case Kind::NeverWritten: return {160, 160, 160};
    case Kind::Infinite: return {255, 255, 255};
    case Kind::NaN: return {255, 64, 0};
    case Kind::Finite: break;
  }
  const double place = cell.level * (kScale.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), kScale.size() - 2);
  Colour colour{};
  for (std::size_t channel = 0; channel < colour.size(); ++channel)
    colour[channel] = std::lround(
        std::lerp(kScale[below][channel], kScale[below + 1][channel], place - static_cast<double>(below)));
  return colour;
}

std::string heat_map_text(const HeatMap& map, unsigned width, bool colour) {
  const std::uint64_t rows_in_a_line = colour ? 2 : 1;
  const std::uint64_t across = divided_up(map.columns(), std::max(width, 1U));
  const std::uint64_t down = divided_up(map.rows(), kMostLines * rows_in_a_line);
  std::string text;
  for (std::uint64_t row = 0; row < map.rows(); row += down * rows_in_a_line) {
    for (std::uint64_t column = 0; column < map.columns(); column += across) {
      const HeatMap::Cell cell = map.cell(row, column, down, across);
      text += colour ? half_blocks(cell, map.cell(row + down, column, down, across))
                     : std::string(1, letter_of(cell));
    }
    text += '\n';
  }
  text += legend(map, colour);
  return text +
         fmt::format("{} of {}{}\n", counted(map.rows(), "row"), map.columns(),
                     down * across > 1 ? fmt::format("; a cell is the mean of {} by {}", down, across) : "");
}

std::string heat_map_png(const HeatMap& map, unsigned scale) {
  constexpr std::uint64_t kLongestSide = 1'000'000;
  constexpr std::uint64_t kMostPixels = 1 << 28;
  const std::uint64_t width = map.columns() * scale;
  const std::uint64_t height = map.rows() * scale;
  if (width > kLongestSide || height > kLongestSide || width * height > kMostPixels)
    throw InputError(fmt::format("a picture of {} by {} pixels is too large; take a slice", width, height));
  std::vector<Colour> pixels;
  pixels.reserve(width * height);
  for (std::uint64_t y = 0; y < height; ++y) {
    for (std::uint64_t column = 0; column < map.columns(); ++column)
      pixels.insert(pixels.end(), scale, colour_of(map.cell(y / scale, column)));
  }
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    throw BackendError(fmt::format("cannot make the picture: {}", image.message));
  file.resize(size);
  return file;
}

}  // namespace kernscope::core
