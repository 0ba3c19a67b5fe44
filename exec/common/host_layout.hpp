#pragma once

#include <bit>

#include "model/types/offset_set.hpp"

namespace kernscope::core::exec {

inline std::uint64_t address_of(const void* pointer) { return std::bit_cast<std::uint64_t>(pointer); }

/// Where the host has a memory's bytes. Those of an image may have gaps between their rows and slices.
struct HostLayout {
  [[nodiscard]] std::uint64_t address_at(std::uint64_t offset) const;
  [[nodiscard]] OffsetSet addresses_at(const OffsetSet& offsets) const;
  /// The start and the size of what lies in a range of addresses.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> offsets_at(std::uint64_t first,
                                                                   std::uint64_t size) const;

  std::uint64_t address = 0;
  std::uint64_t row = 0;  ///< In bytes, or 0 if there are no gaps.
  std::uint64_t rows = 0;
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;
};

}  // namespace kernscope::core::exec
