#pragma once

#include "emulator/compiler/ir/primitives.hpp"

// A value's shadow has the same shape, made of integers, with a bit set for each bit that was never written.
namespace kernscope::core::emulator {

llvm::Type* shadow_type(llvm::Type* type);

/// Whether any bit of the shadow is set.
llvm::Value* any_bit(Builder& builder, llvm::Value* shadow);

/// Flips every bit. In memory a set bit means written, so that fresh pages mean never-written.
llvm::Value* inverted(Builder& builder, llvm::Value* shadow);

/// A shadow of `type` that is all set where `condition`, a scalar or a vector of as many components, holds.
llvm::Value* shadow_if(Builder& builder, llvm::Value* condition, llvm::Type* type);

struct DerivedShadow {
  llvm::Value* bits;
  bool may_clear;  ///< The result can be defined although an operand is not.
};

/// The shadow of an instruction that only computes, from those of its operands.
DerivedShadow derive_shadow(Builder& builder, llvm::Instruction& instruction,
                            llvm::function_ref<llvm::Value*(llvm::Value*)> shadow_of);

}  // namespace kernscope::core::emulator
