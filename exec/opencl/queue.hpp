#pragma once

#include "exec/common/commands.hpp"
#include "exec/opencl/context.hpp"

namespace kernscope::core::exec::opencl {

struct Queue : Member {
  using Id = cl_command_queue;
  static constexpr Kind kKind{"command queue", CL_INVALID_COMMAND_QUEUE};

  [[nodiscard]] bool is_in_order() const { return (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }

  cl_command_queue_properties flags = 0;
  std::vector<cl_queue_properties> properties;
  std::uint64_t number = 0;
  Frontier all;
  /// What each new command follows: the last one, or out of order the last barrier.
  Frontier barrier;
};

}  // namespace kernscope::core::exec::opencl
