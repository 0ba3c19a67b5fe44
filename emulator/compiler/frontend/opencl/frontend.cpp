#include "emulator/compiler/frontend/opencl/frontend.hpp"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include "emulator/compiler/frontend/opencl/builtins.hpp"
#include "emulator/compiler/frontend/opencl/steps.hpp"
#include "emulator/compiler/ir/define_behaviour.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

/// Without a handler, LLVM would end the process at a linker's error.
class LinkerLog : public llvm::DiagnosticHandler {
 public:
  explicit LinkerLog(std::string& log) : stream_(log) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    if (diagnostic.getSeverity() != llvm::DS_Error) return true;
    llvm::DiagnosticPrinterRawOStream printer(stream_);
    diagnostic.print(printer << "error: ");
    stream_ << '\n';
    return true;
  }

 private:
  llvm::raw_string_ostream stream_;
};

void link_source(const ProgramSource& source, ProgramIR& program, FilesSeen& files) {
  std::unique_ptr<llvm::Module> earlier = std::move(program.module);
  try {
    run_clang(source, program, files);
  } catch (const CompileError&) {
    if (!program.context) std::ignore = earlier.release();  // It is leaked with its context.
    throw;
  }
  std::swap(earlier, program.module);
  auto usual = program.context->getDiagnosticHandler();
  program.context->setDiagnosticHandler(std::make_unique<LinkerLog>(program.log));
  const bool failed = llvm::Linker::linkModules(*program.module, std::move(earlier));
  program.context->setDiagnosticHandler(std::move(usual));
  if (failed) throw CompileError(source.path.string(), program.log);
}

}  // namespace

std::unique_ptr<ProgramIR> translate(const ProgramSource& source, Purpose purpose, FilesSeen& files) {
  auto program = std::make_unique<ProgramIR>();
  run_clang(source, *program, files);
  for (const ProgramSource& other : source.linked) link_source(other, *program, files);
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
  program->undefined_functions = undefined_functions(*program);
  return program;
}

}  // namespace kernscope::core::emulator::opencl
