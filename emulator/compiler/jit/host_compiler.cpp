#include "emulator/compiler/jit/host_compiler.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <mutex>

#include "emulator/compiler/ir/pass_runner.hpp"
#include "emulator/compiler/ir/run_passes.hpp"
#include "model/support/error.hpp"

// Debian's LLVM refers to Polly, which its packages leave out.
llvm::PassPluginLibraryInfo
getPollyPluginInfo() {  // NOLINT(readability-identifier-naming,misc-use-internal-linkage)
  return {LLVM_PLUGIN_API_VERSION, "Polly", "0", [](llvm::PassBuilder&) {}};
}

namespace kernscope::core::emulator {
namespace {

/// Above this the optimiser would take minutes, so the code is compiled as it stands.
constexpr unsigned kMaxOptimisedInstructions = 150'000;

const std::string& host_features() {
  static const std::string features = [] {
    std::vector<std::string> list;
    for (const auto& feature : llvm::sys::getHostCPUFeatures())
      list.push_back((feature.second ? "+" : "-") + feature.first().str());
    llvm::sort(list);
    return llvm::join(list, ",");
  }();
  return features;
}

std::unique_ptr<llvm::TargetMachine> host_machine(llvm::CodeGenOptLevel level) {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) throw BackendError("cannot compile for this machine: " + error);
  llvm::TargetOptions options;
  options.TrapUnreachable = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, llvm::sys::getHostCPUName(), host_features(), options,
                                  llvm::Reloc::PIC_, llvm::CodeModel::Small, level));
}

}  // namespace

std::string host_processor() { return llvm::sys::getHostCPUName().str() + host_features(); }

unsigned host_lanes() {
  if (host_features().find("+avx512vl") != std::string::npos) return 16;
  return host_features().find("+avx2") != std::string::npos ? 8 : 4;
}

std::string compile_for_host(llvm::Module& module, bool optimise) {
  const bool optimised = optimise && module.getInstructionCount() <= kMaxOptimisedInstructions;
  const auto machine = host_machine(optimised ? llvm::CodeGenOptLevel::Default : llvm::CodeGenOptLevel::None);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  PassRunner(module).run("optimise", [&] {
    if (optimised) run_passes(module, *machine, "default<O2>");
  });

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    throw BackendError("cannot make object code for this machine");
  }
  PassRunner(module).run(optimised ? "emit_code" : "emit_quick_code", [&] { passes.run(module); });
  return object.str().str();
}

}  // namespace kernscope::core::emulator
