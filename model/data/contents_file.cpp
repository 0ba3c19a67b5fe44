#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "model/data/contents.hpp"
#include "model/data/npy.hpp"
#include "model/data/png_file.hpp"
#include "model/support/error.hpp"
#include "model/support/files.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

[[noreturn]] void refuse_text(const std::filesystem::path& path) {
  throw InputError(
      fmt::format("{} is text, which is not read as numbers; convert it with numpy.loadtxt and numpy.save, "
                  "or name it .bin if "
                  "its bytes are meant",
                  path.string()));
}

/// Programs write both tables of numbers and raw bytes as .dat. Raw numbers all but always hold a control
/// code, whereas a table's headings may be in any encoding.
bool is_text(const std::string& bytes) {
  std::string text = decoded_or_same(bytes);
  if (text.ends_with('\x1a')) text.pop_back();  // DOS's end of file.
  const auto is_control = [](unsigned char letter) { return letter < ' ' && std::isspace(letter) == 0; };
  if (std::ranges::any_of(text, is_control)) return false;
  const auto is_ascii = [](unsigned char letter) { return letter < 0x7f; };
  if (text.find('\n') == std::string::npos)
    return !text.empty() && text.find_first_not_of("0123456789+-.eE,; \t") == std::string::npos;
  return std::ranges::all_of(text, is_ascii) ||
         std::ranges::any_of(split(text, '\n'), [](const std::string& line) {
           return std::ranges::count_if(line,
                                        [](unsigned char letter) { return std::isdigit(letter) != 0; }) *
                      3 >
                  std::ssize(line);
         });
}

/// A vector takes a pixel's channels, and a missing alpha is opaque. A scalar leaves them as the last axis.
Array convert_picture(const Array& stored, ElementType element) {
  const Scalar from = stored.type.element.scalar;
  const std::uint64_t channels = stored.type.shape.back();
  if (element.width > 1 && element.width != channels && (element.width != 4 || channels != 3)) {
    throw InputError(fmt::format("it has {}, but a {} has {}", counted(channels, "channel"), element.name(),
                                 element.width));
  }
  Array array{{element, stored.type.shape}};
  if (element.width > 1 || channels == 1) array.type.shape.pop_back();
  array.data.resize(array.type.bytes());
  const std::uint64_t room = element.width > 1 ? element.stored_width() : channels;
  const Number opaque = Integer{element.width == 4 ? (1 << 8 * size_of(from)) - 1 : 0};
  for (std::uint64_t index = 0; index < array.type.components(); ++index) {
    const std::uint64_t source = index / room * channels + index % room;
    store_number(element.scalar,
                 index % room < channels ? load_number(from, &stored.data[source * size_of(from)]) : opaque,
                 &array.data[index * size_of(element.scalar)]);
  }
  return array;
}

Array read_picture(const std::filesystem::path& path, const std::optional<ElementType>& element) {
  const std::string file = read_bytes(path);
  try {
    const Array stored = decode_png(file);
    return convert_picture(stored, element.value_or(stored.type.element));
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

Array read_raw(const std::filesystem::path& path, const std::optional<ElementType>& element) {
  if (!element) throw InputError(fmt::format("{} is raw bytes, so the buffer needs a type", path.string()));
  const std::string bytes = read_bytes(path);
  if (element->size() > 1 && extension_of(path) == ".dat" && is_text(bytes)) refuse_text(path);
  if (element->size() > 1 && bytes.starts_with("\x93NUMPY"))
    throw InputError(fmt::format("{} starts with NumPy's header; name it .npy", path.string()));
  if (bytes.size() % element->size() != 0) {
    throw InputError(fmt::format("{} has {}, which is not a whole number of {}s", path.string(),
                                 counted(bytes.size(), "byte"), element->name()));
  }
  const auto view = std::as_bytes(std::span(bytes));
  return {{*element, {bytes.size() / element->size()}}, Bytes(view.begin(), view.end())};
}

/// With a vector's components as one more axis.
Shape scalar_axes(const ArrayType& type) {
  Shape axes = type.shape;
  if (type.element.width > 1) axes.push_back(type.element.stored_width());
  return axes;
}

/// Whether one shape only joins neighbouring axes of the other, so that no row is cut or shifted.
bool keeps_rows(const ArrayType& stored, const ArrayType& given) {
  const auto strides = [&](const ArrayType& type) {
    std::set<std::uint64_t> all;
    std::uint64_t stride = 1;
    for (Shape axes = scalar_axes(type); !axes.empty(); axes.pop_back()) {
      stride *= axes.back();
      if (stride > given.element.stored_width()) all.insert(stride);
    }
    return all;
  };
  return std::ranges::includes(strides(stored), strides(given)) ||
         std::ranges::includes(strides(given), strides(stored));
}

/// Gives a .npy file's scalars the type `element`, grouping them if it is a vector.
void retype(Array& array, ElementType element, const std::filesystem::path& path) {
  const Scalar stored = array.type.element.scalar;
  if (stored != element.scalar && (stored != Scalar::U16 || element.scalar != Scalar::BF16)) {
    throw InputError(fmt::format("{} holds {}, not {}; change the type, or convert the file", path.string(),
                                 name_of(stored), name_of(element.scalar)));
  }
  array.type = {{stored}, scalar_axes(array.type)};
  Shape& shape = array.type.shape;
  const unsigned width = element.stored_width();
  if (width > 1 && !shape.empty() && shape.back() == width) {
    shape.pop_back();
  } else if (element.width == 3 && shape.size() > 1 && shape.back() == 3) {
    throw InputError(fmt::format("{} has 3 values in a row, but a {} is stored as 4; pad the last axis",
                                 path.string(), element.name()));
  } else if (array.type.components() % width != 0) {
    throw InputError(fmt::format("{} has {}, but each {} is stored as {}", path.string(),
                                 counted(array.type.components(), "value"), element.name(), width));
  } else if (width > 1) {
    shape = {array.type.components() / width};
  }
  array.type.element = element;
}

}  // namespace

Array read_array(const std::filesystem::path& path, const std::optional<ElementType>& element,
                 const std::optional<Shape>& shape) {
  const std::string extension = extension_of(path);
  Array array;
  std::optional<ArrayType> stored;  // If the file has axes of its own.
  if (extension == ".npy") {
    array = read_npy(path);
    stored = array.type;
    if (element) retype(array, *element, path);
  } else if (extension == ".bin" || extension == ".raw" || extension == ".dat") {
    array = read_raw(path, element);
  } else if (extension == ".png") {
    array = read_picture(path, element);
    stored = array.type;
  } else if (extension == ".csv" || extension == ".tsv" || extension == ".txt") {
    refuse_text(path);
  } else {
    throw InputError(fmt::format(
        "cannot take a buffer from {}; use a .npy or .png file, or raw bytes in .bin, .raw or .dat",
        path.string()));
  }
  if (array.data.empty()) throw InputError(fmt::format("{} holds no elements", path.string()));
  if (shape) array.type.shape = *shape;
  if (array.type.shape.empty()) array.type.shape = {1};
  if (array.type.bytes() != array.data.size()) {
    const std::size_t size = array.type.element.size();
    throw InputError(fmt::format("{} holds {}, but shape [{}] has {}", path.string(),
                                 counted(array.data.size() / size, "element"),
                                 fmt::join(array.type.shape, ", "), array.type.bytes() / size));
  }
  if (shape && stored && !keeps_rows(*stored, array.type)) {
    throw InputError(
        fmt::format("{} has the shape [{}], but [{}] is given, which would scramble its rows; correct "
                    "the shape, or leave it out",
                    path.string(), fmt::join(stored->shape, ", "), fmt::join(*shape, ", ")));
  }
  return array;
}

}  // namespace kernscope::core
