#pragma once

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

// Integers and their parts. Parts move only by shifts, masks and casts, through which never-written bits are
// followed exactly, and constant amounts leave no test behind.
namespace kernscope::core::emulator::ptx {

inline constexpr Types kBitTypes{Type::B16, Type::B32, Type::B64};
inline constexpr Types kIntegers{Type::U16, Type::U32, Type::U64, Type::S16, Type::S32, Type::S64};
inline constexpr Types kWords{Type::U32, Type::S32};
inline constexpr Types kWordsAndLongs{Type::U32, Type::S32, Type::U64, Type::S64};

inline bool is_signed(Type type) { return kSigned.has(type) || type == Type::S16x2; }
/// 2 for the packed types.
unsigned components_in(Type type);
inline unsigned width_of(const llvm::Value* value) { return value->getType()->getScalarSizeInBits(); }
/// A constant of the same integer type as `model`.
llvm::Constant* integer_like(const llvm::Value* model, std::int64_t number);

/// A select, unless the condition is constant.
llvm::Value* choose(Builder& builder, llvm::Value* condition, llvm::Value* yes, llvm::Value* no);
/// The unsigned minimum.
llvm::Value* at_most(Builder& builder, llvm::Value* value, unsigned limit);
/// Limits a signed value to the range of a narrower integer, and keeps its width.
llvm::Value* saturate(Builder& builder, llvm::Value* value, unsigned bits, bool to_signed);
llvm::Value* extend(Builder& builder, llvm::Value* value, unsigned bits, bool is_signed);

// `amount` is an i32, and may reach or pass the width.
llvm::Value* shift_left(Builder& builder, llvm::Value* value, llvm::Value* amount);
llvm::Value* shift_right(Builder& builder, llvm::Value* value, llvm::Value* amount, bool is_signed);

/// Equal parts, the lowest first.
Values split(Builder& builder, llvm::Value* value, unsigned parts);
llvm::Value* join(Builder& builder, llvm::ArrayRef<llvm::Value*> parts);

/// Takes .clamp or .wrap, and makes of an integer an amount from 0 to 32.
llvm::Value* take_limited_amount(Emitter& emitter, llvm::Value* amount);
/// Takes .and, .or or .xor.
std::optional<llvm::Instruction::BinaryOps> take_boolean(Emitter& emitter);

}  // namespace kernscope::core::emulator::ptx
