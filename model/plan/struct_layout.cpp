#include "model/plan/struct_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "model/support/round_up.hpp"

namespace kernscope::core {
namespace {

constexpr std::size_t kLargestCudaAlignment = 16;

}  // namespace

std::size_t StructLayout::append(std::size_t size, std::size_t alignment) {
  const std::size_t offset = round_up(value_.bytes.size(), alignment);
  value_.bytes.resize(offset + size);
  alignment_ = std::max(alignment_, alignment);
  return offset;
}

void StructLayout::add_numbers(const ElementType& type, const std::vector<Number>& numbers) {
  const bool fills = numbers.size() == 1;
  if (numbers.empty() || (!fills && numbers.size() % type.width != 0)) {
    throw InputError(fmt::format("a field of {} needs {} for each element, but is given {}", type.name(),
                                 counted(type.width, "number"), numbers.size()));
  }
  const std::size_t component = size_of(type.scalar);
  std::size_t size = type.size();
  std::size_t alignment = size;
  if (api_ == Api::Cuda) {
    size = component * type.width;
    alignment = type.width == 3 ? component : std::min(size, kLargestCudaAlignment);
  }
  const std::size_t components = fills ? type.width : numbers.size();
  const std::size_t start = append(components / type.width * size, alignment);
  for (std::size_t i = 0; i < components; ++i) {
    store_number(type.scalar, numbers[fills ? 0 : i],
                 &value_.bytes[start + i / type.width * size + i % type.width * component]);
  }
}

void StructLayout::add_pointer(const std::optional<BufferReference>& target) {
  const std::size_t offset = append(sizeof(std::uint64_t), sizeof(std::uint64_t));
  if (target) value_.pointers.push_back({offset, *target});
}

void StructLayout::add_struct(const StructLayout& inner) {
  const StructBytes field = inner.value();
  const std::size_t offset = append(field.bytes.size(), inner.alignment_);
  std::ranges::copy(field.bytes, value_.bytes.data() + offset);
  for (const StructBytes::Pointer& pointer : field.pointers)
    value_.pointers.push_back({offset + pointer.at, pointer.target});
}

StructBytes StructLayout::value() const {
  StructBytes whole = value_;
  whole.bytes.resize(round_up(whole.bytes.size(), alignment_));
  return whole;
}

Bytes parse_hex(std::string digits) {
  std::erase_if(digits, [](char letter) { return letter == ' ' || letter == '\n' || letter == '\t'; });
  Bytes bytes;
  for (std::size_t at = 0; at < digits.size(); at += 2) {
    const std::string_view pair = std::string_view(digits).substr(at, 2);
    std::uint8_t byte = 0;
    if (pair.size() != 2 || std::from_chars(pair.begin(), pair.end(), byte, 16).ptr != pair.end()) {
      throw InputError(fmt::format("'bytes' needs two hexadecimal digits for each byte, but byte {} is '{}'",
                                   at / 2, pair));
    }
    bytes.push_back(std::byte{byte});
  }
  return bytes;
}

}  // namespace kernscope::core
