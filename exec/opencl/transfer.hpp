#pragma once

#include "exec/opencl/command.hpp"
#include "exec/opencl/memory.hpp"

// The commands that buffers and images share, once their regions are rects of bytes.
namespace kernscope::core::exec::opencl {

struct Region {
  /// Refuses a rectangle that leaves the object.
  Region(std::shared_ptr<Memory> object, const Rect& bytes);

  std::shared_ptr<Memory> memory;
  Rect rect;
};

std::shared_ptr<Memory> find_buffer(const Command& command, cl_mem id);

// The two sides have the same extent.
void transfer(const Command& command, cl_command_type type, cl_bool is_blocking, const Region& from, void* to,
              const Rect& layout);
void transfer(const Command& command, cl_command_type type, cl_bool is_blocking, const Region& to,
              const void* from, const Rect& layout);
void enqueue_copy(const Command& command, cl_command_type type, const Region& from, const Region& to);

void enqueue_fill(const Command& command, cl_command_type type, const Region& region, Bytes pattern);
void* enqueue_map(const Command& command, cl_command_type type, cl_bool is_blocking, const Region& region,
                  cl_map_flags flags);

}  // namespace kernscope::core::exec::opencl
