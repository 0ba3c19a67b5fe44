#pragma once

#include "emulator/abi/matrix_fragment.hpp"
#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

// The modifiers and operands that the matrix instructions share.
namespace kernscope::core::emulator::ptx {

/// `.sync` and `.aligned`
void take_synchronisation(Emitter& emitter);
matrix::Dimensions take_shape(Emitter& emitter);
/// The first element type left, if there is one.
std::optional<matrix::Element> take_optional_element(Emitter& emitter);
matrix::Element take_element(Emitter& emitter);
/// Whether the first layout left is `.col`.
bool take_column_major(Emitter& emitter);
/// The forms of later GPUs have other operands, and must be refused before those are found malformed.
void refuse_other_modifiers(const Emitter& emitter);

/// A fragment's registers as i32 words; a double is two of them.
Values read_fragment(Emitter& emitter, std::size_t index, const matrix::Fragment& fragment);
/// `words` need not include the repeats.
void write_fragment(Emitter& emitter, std::size_t index, const matrix::Fragment& fragment,
                    llvm::ArrayRef<llvm::Value*> words);

}  // namespace kernscope::core::emulator::ptx
