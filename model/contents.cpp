#include "model/contents.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>

#include "model/error.hpp"
#include "model/files.hpp"
#include "model/npy.hpp"
#include "model/text.hpp"

namespace kernscope {
namespace {

Number high_of(const Random& random, Scalar scalar) {
  return random.high.value_or(Integer{is_float(scalar) ? 1 : 100});
}

Integer whole(const Number& number) { return to_integer(number).value_or(0); }

void check_fits(Scalar scalar, const Number& number) {
  std::array<std::byte, 8> scratch{};
  store_number(scalar, number, scratch.data());
}

void validate_random(const Random& random, Scalar scalar) {
  const Number high = high_of(random, scalar);
  check_fits(scalar, random.low);
  // Integers stop short of `high`, so it may be one past the type's largest value.
  check_fits(scalar, !is_float(scalar) && to_integer(high) ? Number(whole(high) - 1) : high);
  const double width = to_double(high) - to_double(random.low);
  if (is_float(scalar) ? width < 0 || !std::isfinite(width) : whole(high) <= whole(random.low)) {
    throw InputError(
        fmt::format("random needs a finite range with high above low, but low is {} and high is {}",
                    to_string(random.low), to_string(high)));
  }
}

Array read_raw(const std::filesystem::path& path, const std::optional<ElementType>& element) {
  if (!element) throw InputError(fmt::format("{} is raw bytes, so the buffer needs a type", path.string()));
  const std::string bytes = read_bytes(path);
  if (bytes.size() % element->size() != 0) {
    throw InputError(fmt::format("{} has {}, which is not a whole number of {}s", path.string(),
                                 counted(bytes.size(), "byte"), element->name()));
  }
  const auto view = std::as_bytes(std::span(bytes));
  return {{*element, {bytes.size() / element->size()}}, Bytes(view.begin(), view.end())};
}

/// Gives a .npy file's scalars the type `element`, grouping them if it is a vector.
void retype(Array& array, ElementType element, const std::filesystem::path& path) {
  const Scalar stored = array.type.element.scalar;
  if (stored != element.scalar && (stored != Scalar::U16 || element.scalar != Scalar::BF16)) {
    throw InputError(fmt::format("{} holds {}, not {}; change the type, or convert the file", path.string(),
                                 name_of(stored), name_of(element.scalar)));
  }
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

void validate(const Contents& contents, Scalar scalar) {
  if (const auto* fill = std::get_if<Fill>(&contents)) check_fits(scalar, fill->value);
  if (const auto* iota = std::get_if<Iota>(&contents)) check_fits(scalar, iota->start);
  if (const auto* random = std::get_if<Random>(&contents)) validate_random(*random, scalar);
}

void generate(const Contents& contents, Scalar scalar, std::uint64_t offset, std::span<std::byte> piece) {
  const std::size_t size = size_of(scalar);
  const auto each = [&](const auto& store, const auto& value_at) {
    std::uint64_t index = offset / size;
    for (std::size_t at = 0; at < piece.size(); at += size) store(scalar, value_at(index++), &piece[at]);
  };
  if (const auto* bytes = std::get_if<Bytes>(&contents)) {
    std::memcpy(piece.data(), bytes->data() + offset, piece.size());
  } else if (const auto* fill = std::get_if<Fill>(&contents)) {
    store_number(scalar, fill->value, piece.data());
    for (std::size_t done = size; done < piece.size(); done *= 2) {
      std::memcpy(&piece[done], piece.data(), std::min(done, piece.size() - done));
    }
  } else if (const auto* iota = std::get_if<Iota>(&contents)) {
    if (is_float(scalar)) {
      each(store_float,
           [start = to_double(iota->start)](std::uint64_t i) { return start + static_cast<double>(i); });
    } else {
      each(store_integer, [start = whole(iota->start)](std::uint64_t i) { return start + i; });
    }
  } else if (const auto& random = std::get<Random>(contents); is_float(scalar)) {
    const double low = to_double(random.low);
    const double width = to_double(high_of(random, scalar)) - low;
    each(store_float, [&](std::uint64_t i) {
      return low + width * (static_cast<double>(split_mix(random.seed, i) >> 11) * 0x1p-53);
    });
  } else {
    const Integer low = whole(random.low);
    const Integer width = whole(high_of(random, scalar)) - low;
    each(store_integer, [&](std::uint64_t i) { return low + split_mix(random.seed, i) % width; });
  }
}

Array read_array(const std::filesystem::path& path, const std::optional<ElementType>& element,
                 const std::optional<Shape>& shape) {
  const std::string extension = extension_of(path);
  Array array;
  if (extension == ".npy") {
    array = read_npy(path);
    if (element) retype(array, *element, path);
  } else if (extension == ".bin" || extension == ".raw" || extension == ".dat") {
    array = read_raw(path, element);
  } else {
    throw InputError(fmt::format(
        "cannot take a buffer from {}; use a .npy file, or raw bytes in .bin, .raw or .dat", path.string()));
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
  return array;
}

}  // namespace kernscope
