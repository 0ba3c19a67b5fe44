#pragma once

#include "exec/opencl/memory.hpp"
#include "exec/opencl/program.hpp"

namespace kernscope::core::exec::opencl {

struct KernelArgument {
  Argument value;
  /// A kernel does not keep its memory objects alive.
  std::weak_ptr<Memory> memory;
  cl_mem memory_id = nullptr;
};

struct KernelObject : Member {
  using Id = cl_kernel;
  static constexpr Kind kKind{"kernel", CL_INVALID_KERNEL};

  KernelObject(std::shared_ptr<ProgramObject> owner, const KernelSignature& declared);
  ~KernelObject() override { --program->kernel_objects; }

  std::shared_ptr<ProgramObject> program;
  const KernelSignature& signature;
  std::vector<std::optional<KernelArgument>> arguments;
};

}  // namespace kernscope::core::exec::opencl
