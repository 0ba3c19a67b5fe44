#include "emulator/compiler/jit/host_compiler.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/RegAllocRegistry.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <mutex>

#include "emulator/compiler/ir/long_blocks.hpp"
#include "emulator/compiler/ir/pass_runner.hpp"
#include "emulator/compiler/ir/primitives.hpp"
#include "emulator/compiler/ir/run_passes.hpp"
#include "emulator/compiler/jit/hoist_checks.hpp"
#include "model/support/error.hpp"

// Debian's LLVM refers to Polly, which its packages leave out.
llvm::PassPluginLibraryInfo
getPollyPluginInfo() {  // NOLINT(readability-identifier-naming,misc-use-internal-linkage)
  return {LLVM_PLUGIN_API_VERSION, "Polly", "0", [](llvm::PassBuilder&) {}};
}

namespace kernscope::core::emulator {
namespace {

/// Much of LLVM's work goes with the number of values times the number of blocks that they live through, and
/// every check adds blocks. So a longer function gets cheaper means.
struct Means {
  std::size_t most_blocks;
  std::string_view passes;
  llvm::CodeGenOptLevel level;
  llvm::RegisterRegAlloc::FunctionPassCtor allocator;
};

/// None of these looks far, and there is no SLP.
constexpr std::string_view kLeanPasses =
    "always-inline,globaldce,cgscc(function-attrs),"
    "function(sroa<modify-cfg>,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,sink,adce)";

constexpr std::string_view kPassesAfterHoisting =
    "simplifycfg,early-cse,instcombine<no-verify-fixpoint>,loop-mssa(licm),adce";

constexpr Means kQuick{SIZE_MAX, "", llvm::CodeGenOptLevel::None, llvm::createFastRegisterAllocator};
constexpr std::array kOptimising{
    Means{500, "default<O2>", llvm::CodeGenOptLevel::Default, llvm::createGreedyRegisterAllocator},
    Means{1500, "default<O2>", llvm::CodeGenOptLevel::Default, llvm::createBasicRegisterAllocator},
    Means{SIZE_MAX, kLeanPasses, llvm::CodeGenOptLevel::None, llvm::createFastRegisterAllocator}};

/// Selecting the instructions of a longer one can take minutes.
constexpr std::size_t kLongestBlock = 3000;

const Means& means_for(const llvm::Module& module) {
  std::size_t blocks = 0;
  for (const llvm::Function& function : module) {
    if (llvm::any_of(function, [](const llvm::BasicBlock& block) { return block.size() > kLongestBlock; }))
      return kOptimising.back();
    blocks = std::max(blocks, function.size());
  }
  return *llvm::find_if(kOptimising, [&](const Means& means) { return blocks <= means.most_blocks; });
}

/// LLVM has one setting for the whole process, so that is a function which looks here.
thread_local llvm::RegisterRegAlloc::FunctionPassCtor make_register_allocator = nullptr;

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
    llvm::RegisterRegAlloc::setDefault([] { return make_register_allocator(); });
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

/// The quick instruction selector lacks these, which the checks use a lot, and calls the slow one for each.
void expand_intrinsics(llvm::Function& function) {
  for (llvm::IntrinsicInst* call : find_all<llvm::IntrinsicInst>(function)) {
    const bool saturates = call->getIntrinsicID() == llvm::Intrinsic::usub_sat;
    const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(call);
    if (!saturates && extreme == nullptr) continue;
    Builder builder(call);
    llvm::Value* a = call->getArgOperand(0);
    llvm::Value* b = call->getArgOperand(1);
    llvm::Value* chosen = builder.CreateSelect(
        builder.CreateICmp(saturates ? llvm::CmpInst::ICMP_UGT : extreme->getPredicate(), a, b), a, b);
    replace_and_erase(*call, saturates ? builder.CreateSub(chosen, b) : chosen);
  }
}

}  // namespace

std::string host_processor() { return llvm::sys::getHostCPUName().str() + host_features(); }

unsigned host_lanes() {
  if (host_features().find("+avx512vl") != std::string::npos) return 16;
  return host_features().find("+avx2") != std::string::npos ? 8 : 4;
}

std::string compile_for_host(llvm::Module& module, bool optimise) {
  const Means& means = optimise ? means_for(module) : kQuick;
  const auto machine = host_machine(means.level);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  PassRunner(module).run("optimise", [&] {
    if (optimise) run_passes(module, *machine, means.passes);
    for (llvm::Function& function : module) {
      if (means.level == llvm::CodeGenOptLevel::None) {
        expand_intrinsics(function);
        split_long_blocks(function);
      } else if (hoist_checks(function)) {
        run_passes(function, kPassesAfterHoisting);
      }
    }
  });

  make_register_allocator = means.allocator;
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    throw BackendError("cannot make object code for this machine");
  }
  PassRunner(module).run(optimise ? "emit_code" : "emit_quick_code", [&] { passes.run(module); });
  return object.str().str();
}

}  // namespace kernscope::core::emulator
