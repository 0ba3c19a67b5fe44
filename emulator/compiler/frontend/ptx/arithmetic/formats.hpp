#pragma once

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

// Floating-point formats. Between `decode` and `encode`, a component of any format but .f64 is held in a
// float.
namespace kernscope::core::emulator::ptx {

struct FloatFormat {
  std::string_view name;
  int precision;     ///< With the leading bit.
  int min_exponent;  ///< Of a normal number.
  double max;
};

/// The format of each of the type's components.
const FloatFormat& format_of(Type type);

/// A constant of the same floating-point type as `model`.
llvm::Constant* real_like(const llvm::Value* model, double number);
llvm::Value* is_nan(Builder& builder, llvm::Value* value);
llvm::Value* magnitude(Builder& builder, llvm::Value* value);
llvm::Value* to_bits(Builder& builder, llvm::Value* value);

/// The components of a `type_of(type)`, the lowest first.
Values decode(Builder& builder, llvm::Value* value, Type type);
/// The reverse, for components that the format holds exactly. Except in .f64, any NaN becomes the canonical
/// one.
llvm::Value* encode(Emitter& emitter, llvm::ArrayRef<llvm::Value*> components, Type type);

/// The same for one component of .f16, .bf16 or .f32, but a NaN keeps its sign and the top of its payload.
llvm::Value* encode_with_payload(Builder& builder, llvm::Value* component, Type type);

/// Takes .ftz, which targets before sm_20 imply for .f32.
bool take_flush(Emitter& emitter, Type type);
/// A zero of the same sign for what is subnormal in `type`.
llvm::Value* flush(Builder& builder, llvm::Value* component, Type type);
/// An operand's components, flushed if asked.
Values read_components(Emitter& emitter, std::size_t index, Type type, bool flushes);

/// What .sat and .relu do to a result.
enum class Clamp : std::uint8_t { None, Unit, NonNegative };
/// Takes .sat if `type` can have it, or else .relu if that is allowed.
Clamp take_clamp(Emitter& emitter, Type type, bool allows_relu = false);
llvm::Value* clamp(Builder& builder, llvm::Value* component, Clamp kind);

inline constexpr Types kReals = kFloats | kHalves;

}  // namespace kernscope::core::emulator::ptx
