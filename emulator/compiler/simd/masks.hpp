#pragma once

#include "emulator/compiler/ir/primitives.hpp"

// A mask is an integer with a bit for each lane. Unlike a vector of i1, LLVM keeps it well across blocks.
namespace kernscope::core::emulator::simd {

bool is_full(const llvm::Value* mask);
llvm::Value* mask_from(Builder& builder, llvm::Value* conditions);
llvm::Value* conditions_from(Builder& builder, llvm::Value* mask);

/// `value` in the lanes of the mask, and `other` in the rest.
llvm::Value* blend(Builder& builder, llvm::Value* mask, llvm::Value* value, llvm::Value* other);

/// The numbers 0, stride, 2 * stride and so on.
llvm::Constant* steps(llvm::Type* type, unsigned width, std::int64_t stride);

llvm::Value* lowest_lane(Builder& builder, llvm::Value* mask);
llvm::Value* highest_lane(Builder& builder, llvm::Value* mask);

// Each lane has an equal share of the vector. These touch only the memory of the mask's lanes.
llvm::Value* load_lanes(Builder& builder, llvm::Type* vector, llvm::Value* address, llvm::Value* mask,
                        llvm::MDNode* alias_tag);
void store_lanes(Builder& builder, llvm::Value* vector, llvm::Value* address, llvm::Value* mask,
                 llvm::MDNode* alias_tag);

llvm::Instruction* prefetch(Builder& builder, llvm::Value* address, bool will_write);

/// A new block at the end of the function that is being built.
llvm::BasicBlock* new_block(Builder& builder);

/// Emits a loop over the lanes of a mask that is not empty, lowest first. `body` adds no blocks.
void for_each_lane(Builder& builder, llvm::Value* mask, bool is_rare,
                   llvm::function_ref<void(llvm::Value*)> body);

using Results = llvm::SmallVector<llvm::Value*, 4>;

/// Emits both ways, at the end of an unfinished block, and merges their results.
Results branch_on(Builder& builder, llvm::Value* condition, llvm::function_ref<Results()> usual,
                  llvm::function_ref<Results()> otherwise);

}  // namespace kernscope::core::emulator::simd
