#pragma once

#include <optional>

#include "exec/cuda/api.hpp"

namespace kernscope::core::exec::cuda {

/// Where the program says that an address is. The numbers are CUmemorytype's.
// NOLINTNEXTLINE(performance-enum-size): programs pass it as an int.
enum class Home : int { Host = 1, Device = 2, Array = 3, Either = 4 };

struct Side {
  Home home = Home::Either;
  Address address = 0;
  std::uint64_t pitch = 0;
  std::uint64_t rows = 0;  ///< In a slice.
};

/// The width is in bytes.
struct Extent {
  std::uint64_t width = 0;
  std::uint64_t height = 1;
  std::uint64_t depth = 1;
};

/// The side that starts so far into another. Refuses the call if `extent` would then run over a row or a
/// slice.
Side part_of(const Side& whole, const Extent& position, const Extent& extent);

// With a stream, even a null one, these are the asynchronous calls.
void copy(const Side& to, const Side& from, const Extent& extent, std::optional<Handle> stream = {});
/// With the low `element` bytes of `value`.
void fill(const Side& to, std::uint32_t value, unsigned element, const Extent& extent,
          std::optional<Handle> stream = {});

}  // namespace kernscope::core::exec::cuda
