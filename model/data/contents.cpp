#include "model/data/contents.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>

#include "model/support/error.hpp"

namespace kernscope::core {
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
    const auto narrow = static_cast<std::uint64_t>(width);  // 0 for 2^64. A wide remainder takes much longer.
    each(store_integer, [&](std::uint64_t i) {
      const std::uint64_t bits = split_mix(random.seed, i);
      return low + (narrow != 0 ? bits % narrow : bits);
    });
  }
}

}  // namespace kernscope::core
