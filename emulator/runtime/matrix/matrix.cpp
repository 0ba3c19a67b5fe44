#include "emulator/runtime/matrix/matrix.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "emulator/runtime/matrix/product.hpp"
#include "emulator/runtime/state/host_vectors.hpp"

namespace kernscope::core::emulator {
namespace {

using matrix::TileMove;

constexpr unsigned kTileRows = 8;
constexpr unsigned kRowWords = 4;
constexpr unsigned kTileWords = kTileRows * kRowWords;
using Tile [[gnu::vector_size(4 * kTileWords)]] = std::uint32_t;

template <std::size_t... kIndex>
[[gnu::always_inline]] inline void transpose(Tile& tile, std::index_sequence<kIndex...> /*halves*/) {
  using Halves [[gnu::vector_size(sizeof(Tile))]] = std::uint16_t;
  const auto halves = __builtin_bit_cast(Halves, tile);
  tile = __builtin_bit_cast(
      Tile, __builtin_shufflevector(halves, halves, kIndex % kTileRows * kTileRows + kIndex / kTileRows...));
}

[[gnu::always_inline]] inline void move_tiles(const TileMove& move, const WarpWords& words,
                                              bool of_unwritten_bits) {
  const auto input = [&](unsigned word) {
    return of_unwritten_bits ? words.unwritten_input(word) : words.input(word);
  };
  const auto output = [&](unsigned word) {
    return of_unwritten_bits ? words.unwritten_output(word) : words.output(word);
  };
  const bool to_rows = move.kind == TileMove::Kind::FragmentsToRows;
  // Some lanes may get no row.
  for (unsigned word = 0; to_rows && word < kRowWords; ++word) std::ranges::fill(output(word), 0);
  for (unsigned index = 0; index < move.tiles; ++index) {
    Tile tile{};
    if (move.kind == TileMove::Kind::RowsToFragments) {
#pragma unroll
      for (unsigned i = 0; i < kTileWords; ++i)
        tile[i] = input(i % kRowWords)[index * kTileRows + i / kRowWords];
    } else {
      std::memcpy(&tile, input(index).data(), sizeof tile);
    }
    if (move.transposes) transpose(tile, std::make_index_sequence<2 * kTileWords>());
    if (to_rows) {
#pragma unroll
      for (unsigned i = 0; i < kTileWords; ++i)
        output(i % kRowWords)[index * kTileRows + i / kRowWords] = tile[i];
    } else {
      std::memcpy(output(index).data(), &tile, sizeof tile);
    }
  }
}

}  // namespace

void perform_matrix_operation(std::uint32_t form, const WarpWords& words) {
  if (matrix::is_product(form)) {
    matrix::perform_product(form, words);
    return;
  }
  const TileMove move = matrix::tile_move_of(form);
  with_host_vectors([&]() __attribute__((always_inline)) {
    move_tiles(move, words, false);
    if (words.tracks_definedness()) move_tiles(move, words, true);
  });
}

}  // namespace kernscope::core::emulator
