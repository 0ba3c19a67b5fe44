#include "model/view/plane.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "model/types/number.hpp"

namespace kernscope::core {
namespace {

using Kind = HeatMap::Kind;

constexpr std::uint64_t kBlocksAlongASide = 128;

bool is_colour(std::uint64_t channels) { return channels == 3 || channels == 4; }

ValueRange finite_range(const ArraySlice& slice, const Statistics& numbers) {
  return numbers.finite == 0 ? ValueRange{}
                             : ValueRange{slice.value(numbers.lowest), slice.value(numbers.highest)};
}

}  // namespace

Plane::Plane(SharedContents contents, Choice choice, Marks marks)
    : contents_(std::move(contents)),
      choice_(choice),
      marks_(std::move(marks)),
      slice_(cut()),
      statistics_(statistics_of(slice_)),
      map_(slice_, choice_.range.value_or(finite_range(slice_, statistics_)), choice_.row_length) {
  if (marks_ || statistics_.finite != statistics_.count) find_spots();
}

ArraySlice Plane::cut() {
  ArraySlice slice(*contents_);
  const ArrayType& type = slice.type();
  if (type.element.width == 1 && type.shape.size() > 2 && is_colour(type.shape.back()) && choice_.as_image) {
    channels_ = type.shape.back();
    slice.reshape(fmt::format("-1,{},{}", type.shape.end()[-3], type.shape.end()[-2] * channels_));
  } else if (type.shape.size() > 2) {
    slice.reshape(fmt::format("-1,{},{}", type.shape.end()[-2], type.shape.back()));
  }
  if (is_colour(type.element.width)) channels_ = type.element.width;
  if (type.shape.size() > 2) planes_ = type.shape.front();
  choice_.index = std::min(choice_.index, planes_ - 1);
  if (type.shape.size() > 2) slice.select(fmt::format("[{}]", choice_.index));
  return slice;
}

void Plane::find_spots() {
  const std::uint64_t height = map_.rows() / kBlocksAlongASide + 1;
  const std::uint64_t width = map_.columns() / kBlocksAlongASide + 1;
  std::vector<std::optional<Spot>> blocks(kBlocksAlongASide * kBlocksAlongASide);
  slice_.scan([&](const ArraySlice::Run& run) {
    // A stretch of one row that lies in one block.
    for (std::size_t index = 0; index < run.values.size();) {
      const std::uint64_t column = (run.position + index) % map_.columns();
      std::optional<Spot>& block =
          blocks[(run.position + index) / map_.columns() / height * kBlocksAlongASide + column / width];
      const std::size_t end =
          std::min(run.values.size(), index + std::min(width - column % width, map_.columns() - column));
      for (; index < end; ++index) {
        const Kind kind = HeatMap::kind_of(run.values[index], run.written[index]);
        const bool counts =
            block ? kind > block->kind : kind != Kind::Finite || (marks_ && marks_(run.component(index)));
        if (counts) block = {run.position + index, kind};
      }
    }
  });
  for (const std::optional<Spot>& block : blocks) {
    if (block) spots_.push_back(*block);
  }
}

Colour Plane::colour(std::uint64_t position) const {
  const HeatMap::Cell cell = map_.cell_at(position);
  if (!choice_.as_image || cell.kind != Kind::Finite) return colour_of(cell);
  Colour colour{};
  for (unsigned channel = 0; channel < colour.size(); ++channel) {
    const double level =
        channels_ == 1 ? cell.level : map_.cell_at(position - position % channels_ + channel).level;
    colour.at(channel) = std::lround(level * UINT8_MAX);
  }
  return colour;
}

std::pair<std::uint64_t, std::uint64_t> Plane::locate(std::uint64_t component) const {
  const ElementType element = contents_->array.type.element;
  const std::uint64_t position =
      component / element.stored_width() * element.width + component % element.stored_width();
  return {position / slice_.size(), position % slice_.size()};
}

Plane::Marks changes_between(const SharedContents& earlier, const SharedContents& later) {
  if (!earlier || earlier == later || earlier->array.type != later->array.type) return {};
  return [earlier, later, size = size_of(later->array.type.element.scalar)](std::uint64_t component) {
    const std::uint64_t at = component * size;
    const auto is_written = [&](const BufferContents& contents) {
      return contents.written.empty() || contents.written[at] != std::byte{0};
    };
    return std::memcmp(&earlier->array.data[at], &later->array.data[at], size) != 0 ||
           is_written(*earlier) != is_written(*later);
  };
}

std::uint64_t parse_component(const ArrayType& type, std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(
      plain, [](char letter) { return letter == '[' || letter == ']' || letter == ','; }, ' ');
  std::vector<std::string> words = split(plain, ' ');
  std::erase(words, "");
  const Shape shape = words.size() == 1 ? Shape{type.bytes() / type.element.size()} : type.shape;
  if (words.size() != shape.size())
    throw InputError("give one index for each axis, or one that counts through them all");
  std::uint64_t element = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Integer index = to_integer(parse_number(words[axis]).value_or(-1.0)).value_or(-1);
    if (index < 0 || index >= shape[axis])
      throw InputError(fmt::format("'{}' is not an index from 0 to {}", words[axis], shape[axis] - 1));
    element = element * shape[axis] + static_cast<std::uint64_t>(index);
  }
  return element * type.element.stored_width();
}

}  // namespace kernscope::core
