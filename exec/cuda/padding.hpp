#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace kernscope::core::exec::cuda {

/// Whether the never-written bytes among these lie just as the padding of an array of structs would. `bits`
/// are as Emulator::written_bits, and `widest_store` bounds the structs' alignment.
bool has_only_padding(std::span<const std::byte> bits, std::uint64_t widest_store);

}  // namespace kernscope::core::exec::cuda
