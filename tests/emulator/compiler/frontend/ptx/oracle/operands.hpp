#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kernscope::core::oracle {

using Words = std::vector<std::uint64_t>;

/// A hash that no compiler or library can change, as recordings depend on it.
std::uint64_t mix(std::uint64_t state, std::uint64_t word);

/// The width of the register that holds a kind of operand, such as "f32" or "shift"; 1 for a predicate.
unsigned register_bits(std::string_view kind);

/// `cases` values of each kind in turn: every pair of the first two kinds' edge values, then random ones.
Words make_operands(const std::vector<std::string>& kinds, std::size_t cases);

}  // namespace kernscope::core::oracle
