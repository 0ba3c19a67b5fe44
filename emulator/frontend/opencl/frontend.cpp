#include "emulator/frontend/opencl/frontend.hpp"

#include <llvm/IR/Module.h>

#include "emulator/frontend/opencl/builtin_library.hpp"
#include "emulator/frontend/opencl/builtins.hpp"
#include "emulator/frontend/opencl/clang_idioms.hpp"
#include "emulator/frontend/opencl/map_source.hpp"
#include "emulator/frontend/opencl/run_clang.hpp"
#include "emulator/frontend/opencl/vector_accesses.hpp"
#include "emulator/ir/define_behaviour.hpp"

namespace kernscope::emulator::opencl {

std::unique_ptr<ProgramIR> translate(const ProgramSource& source, Purpose purpose) {
  auto program = std::make_unique<ProgramIR>();
  run_clang(source, *program);
  llvm::Module& module = *program->module;
  unwrap_kernels(*program);
  for (llvm::Function& function : module) {
    narrow_vector_accesses(function);  // Recognises Clang's output, so it comes before any other change.
    index_components_directly(function, program->members);
    lower_clang_builtins(function);
    define_behaviour(function);
  }
  lower_builtins(module);
  collect_variables(*program);  // Before the library brings tables of its own, which need no checks.
  measure_variables(*program);
  if (purpose == Purpose::Debugging) map_source(*program);
  link_builtin_library(module);
  return program;
}

}  // namespace kernscope::emulator::opencl
