#include "emulator/compiler/jit/effort.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Module.h>

#include "emulator/compiler/ir/reachable.hpp"

namespace kernscope::core::emulator {
namespace {

// In unoptimised instructions, each about a nanosecond.
constexpr double kWorthOptimising = 1 << 18;
constexpr double kWorthLanes = 1 << 20;
/// A kernel that is launched again and again will be launched yet more.
constexpr double kForEachLaunch = 1 << 14;
constexpr double kTrips = 32;
/// Compiling a large kernel takes longer than its size alone would say.
constexpr double kCompileGrowth = 16;

}  // namespace

Workload::Workload(const ProgramIR& program, const KernelSignature& kernel) {
  for (const llvm::GlobalValue* global :
       reachable_from({program.module->getFunction(function_name(kernel))})) {
    const auto* function = llvm::dyn_cast<llvm::Function>(global);
    if (function == nullptr || function->isDeclaration()) continue;
    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
    llvm::FindFunctionBackedges(*function, back_edges);
    loops_ |= !back_edges.empty();
    instructions_ += function->getInstructionCount();
  }
}

Effort Workload::add_launch(std::uint64_t work_items) {
  total_ += kForEachLaunch + instructions_ * static_cast<double>(work_items) * (loops_ ? kTrips : 1);
  if (total_ >= std::max(kWorthLanes, kCompileGrowth * instructions_ * instructions_)) return Effort::Lanes;
  // One work-item can loop for minutes.
  return loops_ || total_ >= kWorthOptimising ? Effort::Scalar : Effort::Least;
}

}  // namespace kernscope::core::emulator
