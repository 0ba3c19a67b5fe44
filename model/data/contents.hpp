#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <variant>

#include "model/types/array.hpp"
#include "model/types/number.hpp"

namespace kernscope::core {

struct Fill {
  Number value;
};

/// Counts up from `start`; integers wrap.
struct Iota {
  Number start;
};

struct Random {
  std::uint64_t seed = 0;
  Number low = Integer{0};
  std::optional<Number> high;  ///< Left out: 1 for floats, 100 for integers.
};

/// What a buffer starts with, or is expected to end with.
using Contents = std::variant<Fill, Iota, Random, Bytes>;

/// Output `index` (from 0) of SplitMix64 started at `seed`.
constexpr std::uint64_t split_mix(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t z = seed + (index + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

/// Throws InputError if the contents' numbers do not suit `scalar`.
void validate(const Contents& contents, Scalar scalar);

/// Makes the bytes from `offset` on. Working piece by piece spares a second copy of a large buffer.
void generate(const Contents& contents, Scalar scalar, std::uint64_t offset, std::span<std::byte> piece);

/// Reads a .npy, PNG or raw file. A type or shape that is given must agree with the file.
Array read_array(const std::filesystem::path& path, const std::optional<ElementType>& element,
                 const std::optional<Shape>& shape);

}  // namespace kernscope::core
