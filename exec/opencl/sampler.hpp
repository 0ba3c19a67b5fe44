#pragma once

#include "exec/opencl/context.hpp"
#include "model/types/image.hpp"

namespace kernscope::core::exec::opencl {

struct SamplerObject : Member {
  using Id = cl_sampler;
  static constexpr Kind kKind{"sampler", CL_INVALID_SAMPLER};

  Sampler settings;
  std::vector<cl_sampler_properties> properties;
};

}  // namespace kernscope::core::exec::opencl
