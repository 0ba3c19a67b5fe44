#pragma once

#include "model/languages/ptx/reader.hpp"

namespace kernscope::core::ptx {

/// Reads what follows a variable's '='. Sets its bytes and pointers, and the length of a leading `[]`.
void read_initialiser(Reader& reader, Variable& variable);

/// Writes the low `size` bytes of `bits`, little-endian and zero-extended.
void store_bits(std::byte* to, std::uint64_t bits, unsigned size);

}  // namespace kernscope::core::ptx
