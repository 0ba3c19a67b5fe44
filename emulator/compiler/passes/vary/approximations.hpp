#pragma once

#include <llvm/IR/Instruction.h>

#include <optional>
#include <string>

#include "model/types/signature.hpp"

namespace kernscope::core::emulator {

/// An operation that need not be correctly rounded, and how far off it may be.
struct Approximation {
  std::string name;
  double relative = 0;
  double absolute = 0;
  double per_argument = 0;  ///< Further absolute error for each unit of the first operand's magnitude.
};

std::optional<Approximation> approximation_in(const llvm::Instruction& instruction, Api api,
                                              bool relaxed_maths);

/// The name in the source of the opaque function that is called; empty for any other instruction.
std::string builtin_called_by(const llvm::Instruction& instruction);

}  // namespace kernscope::core::emulator
