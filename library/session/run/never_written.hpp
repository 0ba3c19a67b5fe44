#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/types/array.hpp"

// `written` has a set bit for each bit of a buffer that holds a written value; if it is empty, all do.
namespace kernscope::core {

bool differ_where_never_written(const Array& got, const Array& expected, std::span<const std::byte> written);

/// Counts as written each differing value that the emulator never stored: the other side has stored there.
void add_foreign_writes(Bytes& written, const Array& got, const Array& expected,
                        const std::vector<bool>& is_stored);

/// Gives `got` the expected bits wherever it has no written ones. Returns how many values have none at all.
std::uint64_t leave_out(Array& got, const Array& expected, std::span<const std::byte> written);

}  // namespace kernscope::core
