#pragma once

#include "exec/cuda/modules.hpp"

namespace kernscope::core::exec::cuda {

struct Dim3 {
  unsigned x, y, z;
};

/// CUlaunchAttribute.
struct LaunchAttribute {
  int id;
  alignas(8) std::array<unsigned, 16> value;
};

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  std::uint64_t shared_bytes = 0;
  Handle stream = nullptr;
  bool is_cooperative = false;

  void apply(const LaunchAttribute* attributes, unsigned count);
};

/// `parameters` points to each argument; `extra` may give them as one block instead.
void launch(const Function& function, const LaunchShape& shape, void** parameters, void** extra = nullptr);

}  // namespace kernscope::core::exec::cuda
