#pragma once

#include <vector>

#include "emulator/abi/kernel_layout.hpp"

namespace llvm {
class Function;
}

namespace kernscope::core::emulator::opencl {

/// Clang compiles `p[i].x = 1` as a load and a store of the whole vector, and moves a 3-vector as 4
/// components. This records the components that the source touches, so that the others cause no findings.
void narrow_vector_accesses(llvm::Function& function);

/// `p[i][k]`, with `k` not a constant, becomes an access to that one component, within the vector's bounds.
void index_components_directly(llvm::Function& function, std::vector<Member>& members);

}  // namespace kernscope::core::emulator::opencl
