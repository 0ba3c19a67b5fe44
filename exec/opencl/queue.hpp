#pragma once

#include "exec/opencl/context.hpp"

namespace kernscope::core::exec::opencl {

struct Queue : Member {
  using Id = cl_command_queue;
  static constexpr Kind kKind{"command queue", CL_INVALID_COMMAND_QUEUE};

  cl_command_queue_properties flags = 0;
  std::vector<cl_queue_properties> properties;
  std::size_t unfinished = 0;
};

}  // namespace kernscope::core::exec::opencl
