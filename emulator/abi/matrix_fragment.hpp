#pragma once

#include <array>

#include "emulator/abi/matrix_forms.hpp"

namespace kernscope::core::emulator::matrix {

enum class Role : std::uint8_t { A, B, Accumulator };

/// A place in a matrix. B is described as its transpose, so that k counts the columns of both factors.
struct Cell {
  unsigned row = 0;
  unsigned column = 0;

  Cell operator+(Cell other) const { return {row + other.row, column + other.column}; }
};

/// How a matrix is spread over the registers of a warp: each bit of a lane's number, and each bit of an
/// element's number within its lane, stands for a step through the matrix.
struct Fragment {
  Element element{};
  std::array<Cell, 5> lane_steps;
  std::array<Cell, 7> element_steps;
  unsigned elements = 1;  ///< In each lane, without repeats.
  unsigned words = 0;     ///< In each lane. wmma repeats halves to fill 8, and reads only the first copy.

  [[nodiscard]] Cell lane_cell(unsigned lane) const;
  [[nodiscard]] Cell element_cell(unsigned index) const;
  [[nodiscard]] unsigned distinct_words() const { return elements * bits_of(element) / 32; }
};

/// As on sm_90. These are tiles of 8 lines, with 4 lanes along each line.
Fragment tiled_fragment(Role role, Dimensions size, Element element, bool is_wmma);

struct ProductFragments {
  Fragment a;
  Fragment b;
  Fragment c;
  Fragment d;
};

/// The matrices of a fourfold product are stacked, and so have 32 rows.
ProductFragments fragments_of(const Product& product);

}  // namespace kernscope::core::emulator::matrix
