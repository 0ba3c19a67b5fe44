#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instructions.h>

#include <cstdint>

#include "emulator/compiler/passes/common/kernel.hpp"

namespace kernscope::core::emulator {

/// Whether two values are one, or are computed alike from the same values.
bool is_same_value(const llvm::Value* a, const llvm::Value* b);

/// Whether it only carries an operand's bits on: a cast, a phi, or a move between vectors or structs.
bool only_moves(const llvm::Instruction& instruction);

/// Whether the pointer is plainly derived from objects of that space. It serves before Pointers can be had.
bool must_be_in(Space space, const Kernel& kernel, const llvm::Value* pointer);

enum class Flow : std::uint8_t { Ends, GoesOn, GoesOnInLoads, Found };

/// Follows a value from use to use, for as long as `visit` says that it goes on in the user's result, or in
/// the loads from the pointer that a store has. Returns whether `visit` found what it looks for.
bool flows_to(const llvm::Value& value,
              llvm::function_ref<Flow(const llvm::Use&, const llvm::Instruction&)> visit);

}  // namespace kernscope::core::emulator
