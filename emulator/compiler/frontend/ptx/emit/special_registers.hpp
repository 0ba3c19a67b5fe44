#pragma once

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

namespace kernscope::core::emulator::ptx {

/// An integer of the register's width; null if there is no special register of this name.
llvm::Value* read_special_register(Emitter& emitter, llvm::StringRef name);

/// An i32.
llvm::Value* lane_id(Builder& builder);

}  // namespace kernscope::core::emulator::ptx
