#pragma once

#include "exec/opencl/api.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::exec::opencl {

/// A binary holds its sources with their options and included files, so that findings still have lines.
struct ProgramBinary {
  /// Nothing if the bytes are another driver's, a later release's, or damaged.
  static std::optional<ProgramBinary> read(std::string_view bytes);
  /// Empty if there are no sources.
  [[nodiscard]] std::string bytes() const;

  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::vector<ProgramSource> sources;
};

}  // namespace kernscope::core::exec::opencl
