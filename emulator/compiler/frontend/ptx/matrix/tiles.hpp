#pragma once

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

// Moving tiles of 8 rows of 16 bytes between memory and a warp's registers. Each tile is one i32 in each
// lane.
namespace kernscope::core::emulator::ptx {

inline constexpr unsigned kTileRows = 8;
inline constexpr unsigned kMaxTilesAtOnce = 4;

/// Emits `accesses` so that they are ordered with all that the warp does before and after them.
void as_one_warp(Emitter& emitter, llvm::function_ref<void()> accesses);

/// Gives the pointer to row `lane % 8` of tile `lane / 8`. It is emitted only for lanes that have a row.
using RowPointer = llvm::function_ref<llvm::Value*()>;

Values load_tiles(Emitter& emitter, unsigned count, bool transposes, RowPointer row);
void store_tiles(Emitter& emitter, llvm::ArrayRef<llvm::Value*> tiles, bool transposes, RowPointer row);
Values transpose_tiles(Emitter& emitter, llvm::ArrayRef<llvm::Value*> tiles);

/// One access, which needs the alignment of its whole size.
Values load_words(Builder& builder, llvm::Value* pointer, unsigned count);
void store_words(Builder& builder, llvm::Value* pointer, llvm::ArrayRef<llvm::Value*> words);

}  // namespace kernscope::core::emulator::ptx
