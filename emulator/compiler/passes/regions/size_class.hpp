#pragma once

#include <llvm/IR/Function.h>

#include "emulator/abi/kernel_layout.hpp"

namespace kernscope::core::emulator {

/// The local sizes that share optimised code.
struct SizeClass {
  Size3 size{};
  bool has_multiples = false;  ///< Along x.
  unsigned lanes = 1;

  auto operator<=>(const SizeClass&) const = default;
};

/// `layout` has been fitted to that size.
SizeClass class_of(const Size3& local_size, const KernelLayout& layout);

/// Tells LLVM what the sizes have in common. The region then serves no others.
void restrict_to(const SizeClass& sizes, llvm::Function& region);

}  // namespace kernscope::core::emulator
