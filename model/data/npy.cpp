#include "model/data/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "model/support/error.hpp"
#include "model/support/files.hpp"
#include "model/support/text.hpp"
#include "model/types/number.hpp"

namespace kernscope::core {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

std::string type_code(Scalar scalar) {
  if (scalar == Scalar::BF16) return "u2";
  const char integer = is_signed_integer(scalar) ? 'i' : 'u';
  return fmt::format("{}{}", is_float(scalar) ? 'f' : integer, size_of(scalar));
}

/// The text after `'key':` in the header, which is a Python dictionary.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) throw InputError(fmt::format("its header has no '{}'", key));
  return trimmed(header.substr(colon + 1));
}

std::string_view description_in(std::string_view header) {
  const std::string_view text = after_key(header, "descr");
  if (!text.starts_with('\'') && !text.starts_with('"')) {
    throw InputError("it holds a structured type; save array.view('uint8') instead");
  }
  return text.substr(1, text.find(text[0], 1) - 1);
}

ElementType element_for(std::string_view description) {
  const std::string_view code =
      description.substr(std::min(description.find_first_not_of("<>|="), description.size()));
  if (code == "b1") return {Scalar::U8};
  if (code == "c8") return {Scalar::F32, 2};
  if (code == "c16") return {Scalar::F64, 2};
  for (int i = 0; i <= static_cast<int>(Scalar::F64); ++i) {
    if (type_code(static_cast<Scalar>(i)) == code) return {static_cast<Scalar>(i)};
  }
  throw InputError(fmt::format(
      "its type '{}' is not supported; save integers, floats, complex numbers or booleans", description));
}

Shape shape_in(std::string_view header) {
  const std::string_view text = after_key(header, "shape");
  const std::size_t close = text.find(')');
  if (!text.starts_with('(') || close == std::string_view::npos) throw InputError("its shape is not a tuple");
  Shape shape;
  for (const std::string& part : split(text.substr(1, close - 1), ',')) {
    std::string_view digits = trimmed(part);
    if (digits.ends_with('L')) digits.remove_suffix(1);  // Written by Python 2.
    if (digits.empty()) continue;
    const Integer extent = to_integer(parse_number(digits).value_or(-1.0)).value_or(-1);
    if (extent < 0 || extent > INT64_MAX)
      throw InputError(fmt::format("its shape has the extent '{}'", digits));
    shape.push_back(static_cast<std::uint64_t>(extent));
  }
  return shape;
}

void copy_from_column_major(std::string_view from, Array& array) {
  const Shape& shape = array.type.shape;
  const std::size_t size = array.type.element.size();
  for (std::uint64_t to = 0; to < array.data.size() / size; ++to) {
    std::uint64_t rest = to;
    std::uint64_t source = 0;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      source = source * shape[axis] + rest % shape[axis];
    }
    std::memcpy(&array.data[to * size], &from[source * size], size);
  }
}

Array parse_npy(std::string_view file) {
  const auto take = [&](std::size_t count) {
    if (file.size() < count) throw InputError("it is truncated inside its header; save it again");
    const std::string_view taken = file.substr(0, count);
    file.remove_prefix(count);
    return taken;
  };
  if (!kMagic.starts_with(file.substr(0, kMagic.size()))) {
    throw InputError("it is not a .npy file; make it with numpy.save, or name raw bytes .bin");
  }
  const int version = static_cast<unsigned char>(take(kMagic.size() + 2)[kMagic.size()]);
  if (version < 1 || version > 3) throw InputError(fmt::format(".npy version {} is not supported", version));
  const std::string_view length_bytes = take(version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  const std::string_view header = take(length);

  const std::string_view description = description_in(header);
  Array array{.type = {element_for(description), shape_in(header)}};
  if (file.size() < array.type.bytes()) {
    throw InputError(
        fmt::format("it is truncated: its shape needs {} bytes of data and it has {}; save it again",
                    array.type.bytes(), file.size()));
  }
  array.data.resize(array.type.bytes());
  if (after_key(header, "fortran_order").starts_with("True")) {
    copy_from_column_major(file, array);
  } else {
    std::copy_n(reinterpret_cast<const std::byte*>(file.data()), array.data.size(), array.data.begin());
  }
  if (description.starts_with('>')) {
    const auto size = static_cast<std::ptrdiff_t>(size_of(array.type.element.scalar));
    for (auto at = array.data.begin(); at != array.data.end(); at += size) std::reverse(at, at + size);
  }
  return array;
}

}  // namespace

Array read_npy(const std::filesystem::path& path) {
  const std::string file = read_bytes(path);
  try {
    return parse_npy(file);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

void write_npy(const std::filesystem::path& path, const Array& array) {
  const ElementType element = array.type.element;
  Shape shape = array.type.shape;
  if (element.width > 1) shape.push_back(element.stored_width());
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   size_of(element.scalar) == 1 ? '|' : '<', type_code(element.scalar),
                                   fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  // The data starts on a multiple of 64, after the magic, the version, the length and a newline.
  header.append(63 - (kMagic.size() + 4 + header.size()) % 64, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size()),
                                       static_cast<char>(header.size() >> 8)};
  write_atomically(path, {kMagic,
                          version_and_length,
                          header,
                          {reinterpret_cast<const char*>(array.data.data()), array.data.size()}});
}

}  // namespace kernscope::core
