#include "emulator/compiler/frontend/ptx/matrix/tiles.hpp"

#include "emulator/abi/matrix_forms.hpp"
#include "emulator/compiler/frontend/ptx/emit/special_registers.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using matrix::TileMove;

constexpr unsigned kRowWords = 4;

Values move_tiles(Emitter& emitter, TileMove move, llvm::ArrayRef<llvm::Value*> inputs) {
  return emitter.warp_op(WarpOp::Matrix, form_of(move), emitter.builder.getInt32(kWholeWarp), inputs,
                         move.kind == TileMove::Kind::FragmentsToRows ? kRowWords : move.tiles);
}

void in_lanes_with_rows(Emitter& emitter, unsigned tiles, llvm::function_ref<void()> body) {
  Builder& builder = emitter.builder;
  if (tiles == kMaxTilesAtOnce)
    body();
  else
    emitter.when(builder.CreateICmpULT(lane_id(builder), builder.getInt32(tiles * kTileRows)), body);
}

}  // namespace

void as_one_warp(Emitter& emitter, llvm::function_ref<void()> accesses) {
  emitter.warp_op(WarpOp::Sync, 0, emitter.builder.getInt32(kWholeWarp));
  accesses();
  emitter.warp_op(WarpOp::Sync, 0, emitter.builder.getInt32(kWholeWarp));
}

Values load_tiles(Emitter& emitter, unsigned count, bool transposes, RowPointer row) {
  Builder& builder = emitter.builder;
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Values slots;
  for (unsigned word = 0; word < kRowWords; ++word)
    slots.push_back(Builder(&entry, entry.begin()).CreateAlloca(builder.getInt32Ty()));
  as_one_warp(emitter, [&] {
    for (llvm::Value* slot : slots) builder.CreateStore(builder.getInt32(0), slot);
    in_lanes_with_rows(emitter, count, [&] {
      for (const auto [word, slot] : llvm::zip(load_words(builder, row(), kRowWords), slots))
        builder.CreateStore(word, slot);
    });
  });
  Values words;
  for (llvm::Value* slot : slots) words.push_back(builder.CreateLoad(builder.getInt32Ty(), slot));
  return move_tiles(emitter, {TileMove::Kind::RowsToFragments, count, transposes}, words);
}

void store_tiles(Emitter& emitter, llvm::ArrayRef<llvm::Value*> tiles, bool transposes, RowPointer row) {
  const auto count = static_cast<unsigned>(tiles.size());
  const Values words = move_tiles(emitter, {TileMove::Kind::FragmentsToRows, count, transposes}, tiles);
  as_one_warp(emitter, [&] {
    in_lanes_with_rows(emitter, count, [&] { store_words(emitter.builder, row(), words); });
  });
}

Values transpose_tiles(Emitter& emitter, llvm::ArrayRef<llvm::Value*> tiles) {
  return move_tiles(emitter,
                    {TileMove::Kind::FragmentsToFragments, static_cast<unsigned>(tiles.size()), true}, tiles);
}

Values load_words(Builder& builder, llvm::Value* pointer, unsigned count) {
  const llvm::Align alignment(4 * count);
  if (count == 1) return {builder.CreateAlignedLoad(builder.getInt32Ty(), pointer, alignment)};
  llvm::Value* vector =
      builder.CreateAlignedLoad(llvm::FixedVectorType::get(builder.getInt32Ty(), count), pointer, alignment);
  Values words;
  for (unsigned word = 0; word < count; ++word) words.push_back(builder.CreateExtractElement(vector, word));
  return words;
}

void store_words(Builder& builder, llvm::Value* pointer, llvm::ArrayRef<llvm::Value*> words) {
  llvm::Value* value = words.front();
  if (words.size() > 1) {
    value = llvm::Constant::getNullValue(llvm::FixedVectorType::get(builder.getInt32Ty(), words.size()));
    for (const auto [index, word] : llvm::enumerate(words))
      value = builder.CreateInsertElement(value, word, index);
  }
  builder.CreateAlignedStore(value, pointer, llvm::Align(4 * words.size()));
}

}  // namespace kernscope::core::emulator::ptx
