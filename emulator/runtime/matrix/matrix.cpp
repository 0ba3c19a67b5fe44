#include "emulator/runtime/matrix/matrix.hpp"

#include <algorithm>
#include <array>

#include "emulator/runtime/matrix/product.hpp"

namespace kernscope::core::emulator {
namespace {

using matrix::TileMove;

constexpr unsigned kTileRows = 8;
constexpr unsigned kRowWords = 4;
using Tile = std::array<std::uint32_t, kTileRows * kRowWords>;

Tile transposed(const Tile& tile) {
  const auto element = [&](unsigned row, unsigned column) {
    return tile[row * kRowWords + column / 2] >> (column % 2 * 16) & 0xffff;
  };
  Tile result{};
  for (unsigned i = 0; i < tile.size(); ++i)
    result[i] = element(i % kRowWords * 2, i / kRowWords) | element(i % kRowWords * 2 + 1, i / kRowWords)
                                                                << 16;
  return result;
}

template <class Input, class Output>
void move_tiles(const TileMove& move, Input input, Output output) {
  const bool from_rows = move.kind == TileMove::Kind::RowsToFragments;
  const bool to_rows = move.kind == TileMove::Kind::FragmentsToRows;
  // Some lanes may get no row.
  for (unsigned word = 0; to_rows && word < kRowWords; ++word) std::ranges::fill(output(word), 0);
  for (unsigned index = 0; index < move.tiles; ++index) {
    const auto word_of = [&](auto words, bool in_rows, unsigned i) -> std::uint32_t& {
      return in_rows ? words(i % kRowWords)[index * kTileRows + i / kRowWords] : words(index)[i];
    };
    Tile tile{};
    for (unsigned i = 0; i < tile.size(); ++i) tile[i] = word_of(input, from_rows, i);
    if (move.transposes) tile = transposed(tile);
    for (unsigned i = 0; i < tile.size(); ++i) word_of(output, to_rows, i) = tile[i];
  }
}

}  // namespace

void perform_matrix_operation(std::uint32_t form, const WarpWords& words) {
  if (matrix::is_product(form)) {
    matrix::perform_product(matrix::product_of(form), words);
    return;
  }
  const TileMove move = matrix::tile_move_of(form);
  move_tiles(
      move, [&](unsigned word) { return words.input(word); },
      [&](unsigned word) { return words.output(word); });
  if (!words.tracks_definedness()) return;
  move_tiles(
      move, [&](unsigned word) { return words.unwritten_input(word); },
      [&](unsigned word) { return words.unwritten_output(word); });
}

}  // namespace kernscope::core::emulator
