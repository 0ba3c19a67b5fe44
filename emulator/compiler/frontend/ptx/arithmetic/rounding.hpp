#pragma once

#include "emulator/abi/directed_rounding.hpp"
#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

// Correctly rounded results in each format and direction, as components in the sense of formats.hpp.
namespace kernscope::core::emulator::ptx {

/// Takes .rn, .rz, .rm or .rp.
std::optional<Rounding> take_rounding(Emitter& emitter);

llvm::Value* round_to_integer(Builder& builder, llvm::Value* value, Rounding rounding);
/// A float or double as a component of `type`.
llvm::Value* round_to(Builder& builder, llvm::Value* value, Type type, Rounding rounding);
/// The operands are components of `type`; those of a sum may also be doubles. If it `flushes`, a result is
/// zero if it is below the normal range after rounding to the full precision, which a subnormal number would
/// not have.
llvm::Value* compute(Builder& builder, FloatOperation operation, llvm::ArrayRef<llvm::Value*> operands,
                     Type type, Rounding rounding, bool flushes = false);

/// Calls an opaque function, which `define` fills in on the first use of its name. The checks see one step,
/// and show the name.
llvm::Value* call_opaque(Builder& builder, const llvm::Twine& name, llvm::Type* result,
                         llvm::ArrayRef<llvm::Value*> operands,
                         llvm::function_ref<llvm::Value*(Builder&, Values)> define);

}  // namespace kernscope::core::emulator::ptx
