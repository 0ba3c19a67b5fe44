#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

namespace kernscope::core::emulator {

/// Where in a private variable an address points.
struct PrivatePlace {
  const llvm::AllocaInst* variable = nullptr;  ///< Null if that cannot be told.
  std::optional<std::int64_t> offset;
};

/// For a pointer or an integer of PTX.
PrivatePlace private_place_of(const llvm::Value* address);

}  // namespace kernscope::core::emulator
