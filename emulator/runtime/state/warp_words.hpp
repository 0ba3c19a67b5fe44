#pragma once

#include <span>

#include "emulator/abi/warp_ops.hpp"

namespace kernscope::core::emulator {

/// One warp's part of the rows that abi/warp_ops.hpp describes.
class WarpWords {
 public:
  using Lanes = std::span<std::uint32_t, kWarpSize>;

  WarpWords(std::uint32_t* first, std::uint64_t row_length, bool tracks_definedness)
      : first_(first), row_length_(row_length), tracks_definedness_(tracks_definedness) {}

  [[nodiscard]] Lanes row(std::uint32_t index) const {
    return Lanes(first_ + index * row_length_, kWarpSize);
  }
  [[nodiscard]] Lanes input(std::uint32_t word) const { return row(input_row(word)); }
  [[nodiscard]] Lanes output(std::uint32_t word) const { return row(output_row(word)); }

  /// If so, a warp collective sets the never-written bits of each output; if not, those rows mean nothing.
  [[nodiscard]] bool tracks_definedness() const { return tracks_definedness_; }
  [[nodiscard]] Lanes unwritten_input(std::uint32_t word) const {
    return row(unwritten_row(input_row(word)));
  }
  [[nodiscard]] Lanes unwritten_output(std::uint32_t word) const {
    return row(unwritten_row(output_row(word)));
  }

 private:
  std::uint32_t* first_;
  std::uint64_t row_length_;
  bool tracks_definedness_;
};

}  // namespace kernscope::core::emulator
