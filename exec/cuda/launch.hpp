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
  bool is_dependent = false;  ///< It may start before the kernel before it has ended.
};

/// CUlaunchConfig and cudaLaunchConfig_t, which differ only in the type of one size.
template <class Size>
struct LaunchConfig {
  Dim3 grid;
  Dim3 block;
  Size shared_bytes;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

/// Also refuses the attributes that are not supported.
LaunchShape with_attributes(LaunchShape shape, const LaunchAttribute* attributes, unsigned count);

template <class Size>
LaunchShape shape_of(const LaunchConfig<Size>* config) {
  require(config != nullptr, kInvalidValue, "the configuration is null");
  return with_attributes({config->grid, config->block, config->shared_bytes, config->stream},
                         config->attributes, config->attribute_count);
}

/// `parameters` points to each argument; `extra` may give them as one block instead.
void launch(const Function& function, const LaunchShape& shape, void** parameters, void** extra = nullptr);

}  // namespace kernscope::core::exec::cuda
