#include "model/view/array_slice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <ranges>

#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "model/types/number.hpp"

namespace kernscope::core {
namespace {

std::int64_t whole_number(std::string_view text) {
  text = trimmed(text);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end())
    throw InputError(fmt::format("'{}' is not a whole number", text));
  constexpr auto kFurthest = static_cast<std::int64_t>(2 * kMaxBufferBytes);
  return std::clamp(number, -kFurthest, kFurthest);
}

std::vector<std::string> subscripts_in(std::string_view text) {
  std::vector<std::string> subscripts;
  for (std::string_view rest = trimmed(text); !rest.empty();) {
    const std::size_t close = rest.find(']');
    if (!rest.starts_with('[') || close == std::string_view::npos)
      throw InputError(fmt::format("'{}' is not a slice such as [2, 0:8]", text));
    for (const std::string& part : split(rest.substr(1, close - 1), ','))
      subscripts.emplace_back(trimmed(part));
    rest = trimmed(rest.substr(close + 1));
  }
  return subscripts;
}

template <class Stored>
void widen(const std::byte* from, std::int64_t stride, std::span<double> values) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    Stored stored{};
    std::memcpy(&stored, from + stride * static_cast<std::int64_t>(index * sizeof(Stored)), sizeof(Stored));
    values[index] = static_cast<double>(stored);
  }
}

void widen(Scalar scalar, const std::byte* from, std::int64_t stride, std::span<double> values) {
  switch (scalar) {
    case Scalar::F32: widen<float>(from, stride, values); break;
    case Scalar::F64: widen<double>(from, stride, values); break;
    case Scalar::I32: widen<std::int32_t>(from, stride, values); break;
    case Scalar::U32: widen<std::uint32_t>(from, stride, values); break;
    case Scalar::U8: widen<std::uint8_t>(from, stride, values); break;
    default:
      for (std::size_t index = 0; index < values.size(); ++index)
        values[index] = to_double(
            load_number(scalar, from + stride * static_cast<std::int64_t>(index * size_of(scalar))));
  }
}

bool are_all_set(const std::byte* bits, std::size_t size) {
  if (std::uint32_t word = 0; size == sizeof word) {
    std::memcpy(&word, bits, sizeof word);
    return word == UINT32_MAX;
  }
  return std::all_of(bits, bits + size, [](std::byte byte) { return byte == std::byte{0xff}; });
}

}  // namespace

void ArraySlice::set_type(ArrayType type) {
  type_ = std::move(type);
  start_ = 0;
  axes_.clear();
  auto stride = static_cast<std::int64_t>(type_.element.stored_width());
  if (type_.element.width > 1) axes_.push_back({.count = type_.element.width, .is_component = true});
  for (const std::uint64_t count : std::views::reverse(type_.shape)) {
    axes_.insert(axes_.begin(), {count, stride});
    stride *= static_cast<std::int64_t>(count);
  }
}

void ArraySlice::reinterpret(ElementType element) {
  Shape shape = type_.shape.empty() ? Shape{1} : type_.shape;
  const std::uint64_t bytes = shape.back() * type_.element.size();
  if (bytes % element.size() != 0) {
    throw InputError(fmt::format("the last axis has {}, which is not a whole number of {}s",
                                 counted(bytes, "byte"), element.name()));
  }
  shape.back() = bytes / element.size();
  set_type({element, shape});
}

void ArraySlice::reshape(std::string_view sizes) {
  const std::uint64_t elements = type_.bytes() / type_.element.size();
  std::string list(sizes);
  std::ranges::replace(list, 'x', ',');
  Shape shape;
  Integer product = 1;
  for (const std::string& part : split(list, ',')) {
    const std::int64_t size = whole_number(part);
    if (size != -1 && size <= 0) throw InputError("a size must be above 0, or -1 for the rest");
    shape.push_back(std::max<std::int64_t>(size, 0));
    product = std::min<Integer>(product * std::max<std::int64_t>(size, 1), Integer{elements} + 1);
  }
  const auto open = std::ranges::count(shape, 0);
  if (open > 1 || (open == 0 ? product != elements : elements % product != 0))
    throw InputError(fmt::format("{} cannot take the shape {}", counted(elements, "element"), sizes));
  std::ranges::replace(shape, 0, static_cast<std::uint64_t>(elements / product));
  set_type({type_.element, shape});
}

bool ArraySlice::narrow(Axis& axis, std::string_view subscript) {
  const auto length = static_cast<std::int64_t>(axis.count);
  const auto from_either_end = [&](std::string_view text) {
    const std::int64_t index = whole_number(text);
    return index < 0 ? index + length : index;
  };
  std::vector<std::string> parts = split(subscript, ':');
  if (parts.size() > 3) throw InputError(fmt::format("'{}' has too many colons", subscript));
  if (parts.size() < 2) {
    const std::int64_t index = from_either_end(subscript);
    if (index < 0 || index >= length)
      throw InputError(fmt::format("index {} lies outside an axis of {}", subscript, length));
    start_ += index * axis.stride;
    return false;
  }
  parts.resize(3);
  const std::int64_t step = trimmed(parts[2]).empty() ? 1 : whole_number(parts[2]);
  if (step == 0) throw InputError("a slice's step cannot be 0");
  const std::int64_t lowest = step > 0 ? 0 : -1;
  const auto bound = [&](const std::string& text, bool is_high) {
    if (trimmed(text).empty()) return is_high ? lowest + length : lowest;
    return std::clamp(from_either_end(text), lowest, lowest + length);
  };
  const std::int64_t first = bound(parts[0], step < 0);
  const std::int64_t span = (bound(parts[1], step > 0) - first) * (step > 0 ? 1 : -1);
  start_ += first * axis.stride;
  axis.count = span <= 0 ? 0 : (span - 1) / std::abs(step) + 1;
  if (axis.count > 1) axis.stride *= step;
  return true;
}

void ArraySlice::select(std::string_view subscripts) {
  std::vector<std::string> parts = subscripts_in(subscripts);
  if (auto dots = std::ranges::find(parts, "..."); dots != parts.end()) {
    dots = parts.erase(dots);
    parts.insert(dots, axes_.size() - std::min(axes_.size(), parts.size()), ":");
  }
  if (parts.size() > axes_.size()) {
    throw InputError(fmt::format("there are {} subscripts, but the array has only {} {}", parts.size(),
                                 axes_.size(), axes_.size() == 1 ? "axis" : "axes"));
  }
  parts.resize(axes_.size(), ":");
  std::vector<Axis> kept;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (narrow(axes_[index], parts[index])) kept.push_back(axes_[index]);
  }
  axes_ = std::move(kept);
}

std::uint64_t ArraySlice::size() const {
  std::uint64_t product = 1;
  for (const Axis& axis : axes_) product *= axis.count;
  return product;
}

void ArraySlice::scan(const std::function<void(const Run&)>& visit) const {
  constexpr std::size_t kLongestRun = 2048;
  // The last axes count as one, as far as their values are evenly spaced.
  const std::int64_t stride = axes_.empty() ? 1 : axes_.back().stride;
  std::uint64_t length = 1;
  for (auto axis = axes_.rbegin();
       axis != axes_.rend() && axis->stride == stride * static_cast<std::int64_t>(length); ++axis)
    length *= axis->count;
  std::array<double, kLongestRun> values{};
  std::array<bool, kLongestRun> written{};
  written.fill(true);
  const std::size_t bytes = size_of(type_.element.scalar);
  for (std::uint64_t position = 0, end = size(); position < end;) {
    const std::size_t count = std::min(kLongestRun, length - position % length);
    const Run run{position, static_cast<std::int64_t>(component(position)), stride,
                  std::span(values).first(count), std::span(written).first(count)};
    widen(type_.element.scalar, stored(position), stride, std::span(values).first(count));
    if (const std::byte* bits = contents_.written.data(); !contents_.written.empty()) {
      for (std::size_t index = 0; index < count; ++index)
        written[index] = are_all_set(bits + run.component(index) * bytes, bytes);
    }
    visit(run);
    position += count;
  }
}

std::uint64_t ArraySlice::component(std::uint64_t position) const {
  std::int64_t found = start_;
  for (const Axis& axis : std::views::reverse(axes_)) {
    found += static_cast<std::int64_t>(position % axis.count) * axis.stride;
    position /= axis.count;
  }
  return found;
}

const std::byte* ArraySlice::stored(std::uint64_t position) const {
  return contents_.array.data.data() + component(position) * size_of(type_.element.scalar);
}

bool ArraySlice::is_written(std::uint64_t position) const {
  if (contents_.written.empty()) return true;
  const std::size_t size = size_of(type_.element.scalar);
  return are_all_set(&contents_.written[component(position) * size], size);
}

double ArraySlice::value(std::uint64_t position) const {
  return to_double(load_number(type_.element.scalar, stored(position)));
}

std::string ArraySlice::text(std::uint64_t position) const {
  return format_stored(type_.element.scalar, stored(position));
}

std::pair<std::string, std::string> split_subscripts(std::string_view text) {
  const std::size_t open = std::min(text.find('['), text.size());
  return {std::string(trimmed(text.substr(0, open))), std::string(text.substr(open))};
}

}  // namespace kernscope::core
