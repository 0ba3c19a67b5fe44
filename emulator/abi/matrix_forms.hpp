#pragma once

#include <bit>
#include <cstdint>

// What the front end asks of a WarpOp::Matrix, packed into the warp collective's 32-bit form.
namespace kernscope::core::emulator::matrix {

enum class Element : std::uint8_t { F16, BF16, TF32, F32, F64, E4M3, E5M2, S32, S8, U8, S4, U4, B1 };

constexpr bool is_integer(Element element) { return element >= Element::S32; }

constexpr unsigned bits_of(Element element) {
  switch (element) {
    case Element::B1: return 1;
    case Element::S4:
    case Element::U4: return 4;
    case Element::S8:
    case Element::U8:
    case Element::E4M3:
    case Element::E5M2: return 8;
    case Element::F16:
    case Element::BF16: return 16;
    case Element::F64: return 64;
    default: return 32;
  }
}

/// A is m by k, B is k by n, and C and D are m by n. All are powers of two.
struct Dimensions {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;

  bool operator==(const Dimensions&) const = default;
};

enum class Rounding : std::uint8_t { Nearest, Zero, Down, Up };

/// D = A * B + C. It takes the distinct words of A, B and C, in that order, and gives those of D.
struct Product {
  Dimensions size;
  Element a{};
  Element b{};
  Element c{};
  Element d{};
  bool is_wmma = false;
  bool a_is_column_major = false;
  bool b_is_row_major = false;
  bool saturates = false;
  bool exclusive_or = false;  ///< Single bits are combined by xor, not multiplied.
  Rounding rounding = Rounding::Nearest;

  /// For this shape, Volta's, each quarter of the warp computes a product of its own.
  [[nodiscard]] bool is_fourfold() const { return a == Element::F16 && size.k == 4; }
};

/// Moves tiles of 8 rows of 16 bytes. In a fragment, lane `4 * r + w` holds word w of each tile's row r.
struct TileMove {
  enum class Kind : std::uint8_t {
    RowsToFragments,  ///< Lane `8 * t + r` gives the 4 words of row r of tile t.
    FragmentsToRows,  ///< The reverse.
    FragmentsToFragments,
  };
  Kind kind{};
  unsigned tiles = 1;
  bool transposes = false;  ///< As 8 by 8 elements of 16 bits.
};

std::uint32_t form_of(const Product& product);
std::uint32_t form_of(const TileMove& move);

bool is_product(std::uint32_t form);
Product product_of(std::uint32_t form);
TileMove tile_move_of(std::uint32_t form);

}  // namespace kernscope::core::emulator::matrix
