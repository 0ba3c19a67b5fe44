#pragma once

#include <map>

#include "exec/common/history.hpp"
#include "exec/opencl/context.hpp"
#include "exec/opencl/program_binary.hpp"

namespace kernscope::core::exec::opencl {

struct ProgramObject : Member {
  using Id = cl_program;
  static constexpr Kind kKind{"program", CL_INVALID_PROGRAM};

  ~ProgramObject() override { unload(); }

  void unload();
  /// Refuses if it has not been built.
  [[nodiscard]] const BuiltProgram& executable() const;

  std::optional<std::string> text;  ///< If it was made from source.
  ProgramBinary binary;
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  ProgramSource whole;  ///< What `built` comes from.
  std::optional<BuiltProgram> built;
  std::size_t kernel_objects = 0;
  std::map<emulator::DeviceAddress, TrackedMemory> variables;
};

}  // namespace kernscope::core::exec::opencl
