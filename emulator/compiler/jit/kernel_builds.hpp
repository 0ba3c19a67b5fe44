#pragma once

#include <map>
#include <memory>

#include "emulator/abi/compiled_kernel.hpp"
#include "emulator/compiler/ir/program_ir.hpp"

namespace kernscope::core::emulator {

/// What has been compiled of one kernel for one specialisation.
class KernelBuilds {
 public:
  KernelBuilds(const ProgramIR& program, KernelSignature signature, Specialisation specialisation);
  ~KernelBuilds();

  /// Runs the passes, unless a result of theirs that serves this size is known here or in the code cache. The
  /// regions are compiled later.
  CompiledKernel& for_size(const Size3& local_size);

 private:
  struct Build;

  Build& build_for(const Size3& local_size);

  const ProgramIR& program_;
  const KernelSignature signature_;
  const Specialisation specialisation_;
  std::vector<std::unique_ptr<Build>> builds_;
  std::map<Size3, CompiledKernel*> by_size_;
};

}  // namespace kernscope::core::emulator
