#include "emulator/compiler/ir/run_passes.hpp"

#include <llvm/Passes/PassBuilder.h>

#include "model/support/error.hpp"

namespace kernscope::core::emulator {
namespace {

llvm::PipelineTuningOptions tuning() {
  llvm::PipelineTuningOptions options;
  options.SLPVectorization = true;
  return options;
}

struct Passes {
  explicit Passes(llvm::TargetMachine* machine) : builder(machine, tuning()) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(call_graph);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graph, modules);
  }

  template <class Unit>
  void run(Unit& unit, llvm::AnalysisManager<Unit>& analyses, std::string_view pipeline) {
    llvm::PassManager<Unit> manager;
    if (llvm::Error error = builder.parsePassPipeline(manager, pipeline))
      throw BackendError("LLVM lacks a pass: " + llvm::toString(std::move(error)));
    manager.run(unit, analyses);
  }

  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
};

}  // namespace

void run_passes(llvm::Function& function, std::string_view pipeline) {
  Passes passes(nullptr);
  passes.run(function, passes.functions, pipeline);
}

void run_passes(llvm::Module& module, llvm::TargetMachine& machine, std::string_view pipeline) {
  Passes passes(&machine);
  passes.run(module, passes.modules, pipeline);
}

}  // namespace kernscope::core::emulator
