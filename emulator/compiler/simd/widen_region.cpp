// The vectoriser runs neighbouring work-items in the lanes of CPU vectors. It widens a region that is already
// checked, so no check and no builtin is written twice. That region is built like a scalar one, but with x
// going in steps of the width and a mark (marks.hpp) for the lane's number.
//
// - Uniformity (analysis.hpp). A value is the same in all lanes, has a stride, or varies. Only the last
//   needs a vector, and an address whose stride is the element's size needs no gather. A stride may be only
//   likely, as after a clamp; a scalar test then says whether it holds. passes/regions/saved_strides.hpp
//   carries this across barriers.
// - Checks (split_checks.cpp). Each asks whether all lanes pass, which for a stride is one comparison. If
//   not, the lanes take turns at a scalar copy of the check, so findings always come from scalar code.
// - Control flow (block_tree.hpp, masks.hpp). A branch that all lanes take alike stays as it is. Elsewhere
//   each way runs in turn, under a mask of its lanes.
// - Memory. Private arrays are interleaved word by word (interleave.hpp). Atomics are serial functions,
//   which lanes call in turn (outline.hpp). So are updates of the race pre-filter's cells, unless the
//   lanes access neighbouring elements: then the cells are one vector too.
// - Collectives stay suspension points. Lanes store and load their operands as vectors.
//
// A region stays scalar where the order of its work-items could show (passes/regions/lane_plan.hpp), or where
// vectors would lose (cost.cpp).

#include "emulator/compiler/simd/widen_region.hpp"

#include "emulator/compiler/ir/pass_runner.hpp"
#include "emulator/compiler/simd/interleave.hpp"
#include "emulator/compiler/simd/steps.hpp"
#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

/// Of a region's instructions times its width. In a long one, each vector may get a place on the stack.
constexpr unsigned kMaxRegionWords = 480'000;
constexpr std::uint64_t kMaxStackBytes = 256 << 10;
constexpr double kMaxRelativeCost = 0.8;

std::uint64_t stack_bytes(llvm::Function& function) {
  std::uint64_t bytes = 0;
  for (const auto* variable : find_all<llvm::AllocaInst>(function)) bytes += bytes_for_each_lane(*variable);
  return bytes;
}

std::string add_wide_twin(llvm::Function& region, unsigned width, bool is_forced) {
  constexpr std::string_view kTooLong = "it is too long to compile as vectors";
  const unsigned most = kMaxRegionWords / width;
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
