#include "emulator/compiler/simd/widen_region.hpp"

#include <llvm/IR/InstIterator.h>

#include "emulator/compiler/ir/pass_runner.hpp"
#include "emulator/compiler/simd/cost.hpp"
#include "emulator/compiler/simd/interleave.hpp"
#include "emulator/compiler/simd/simplify.hpp"
#include "emulator/compiler/simd/split_checks.hpp"
#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

/// Beyond this, compiling takes longer than most launches.
constexpr unsigned kMaxInstructions = 12'000;
constexpr std::uint64_t kMaxStackBytes = 256 << 10;
constexpr double kMaxRelativeCost = 0.8;

std::uint64_t stack_bytes(const llvm::Function& function) {
  std::uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      bytes += bytes_for_each_lane(*variable);
  }
  return bytes;
}

std::string add_wide_twin(llvm::Function& region, unsigned width, bool is_forced) {
  constexpr std::string_view kTooLong = "it is too long to compile as vectors";
  const unsigned most = is_forced ? 4 * kMaxInstructions : kMaxInstructions;
  if (region.getInstructionCount() > 3 * most) return std::string(kTooLong);
  const PassRunner passes(*region.getParent());
  RUN_PASS(simplify(region));
  if (region.getInstructionCount() > most) return std::string(kTooLong);
  if (stack_bytes(region) * width > kMaxStackBytes) return "its private arrays are too large";
  if (!put_in_loop_form(region)) return "a loop has more than one entry";
  RUN_PASS(interleave_stack(region, width));
  RUN_PASS(split_checks(region, Analysis(region, {width})));
  RUN_PASS(put_in_loop_form(region));

  const Analysis analysis(region, {width});
  if (!is_forced && relative_cost(analysis) > kMaxRelativeCost)
    return "scattered accesses and work done lane by lane would make vectors slower";
  llvm::Function* wide =
      llvm::Function::Create(region.getFunctionType(), region.getLinkage(), "", region.getParent());
  wide->setAttributes(region.getAttributes());
  wide->takeName(&region);
  RUN_PASS(widen_function(analysis, region, *wide));
  verify(*wide, "Kernscope made invalid vector code; please report this, and meanwhile use --lanes 1");
  return {};
}

}  // namespace

std::string widen_region(llvm::Function& region, unsigned width, bool is_forced) {
  std::string reason = add_wide_twin(region, width, is_forced);
  region.eraseFromParent();
  return reason;
}

}  // namespace kernscope::core::emulator::simd
