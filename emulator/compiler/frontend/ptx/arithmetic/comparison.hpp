#pragma once

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

namespace kernscope::core::emulator::ptx {

/// Takes the operator, such as .lt, with which two values of `type` are compared.
llvm::CmpInst::Predicate take_comparison(Emitter& emitter, Type type);

}  // namespace kernscope::core::emulator::ptx
