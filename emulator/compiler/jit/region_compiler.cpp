#include "emulator/compiler/jit/region_compiler.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/InstIterator.h>

#include "emulator/compiler/ir/bitcode.hpp"
#include "emulator/compiler/ir/pass_runner.hpp"
#include "emulator/compiler/ir/reachable.hpp"
#include "emulator/compiler/jit/host_compiler.hpp"
#include "emulator/compiler/passes/regions/build_region.hpp"
#include "emulator/compiler/passes/regions/copy_work_item.hpp"
#include "emulator/compiler/passes/regions/lane_plan.hpp"
#include "emulator/compiler/simd/widen_region.hpp"

namespace kernscope::core::emulator {
namespace {

class SizeCounter {
 public:
  std::uint64_t size_of(const llvm::BasicBlock& block) {
    std::uint64_t size = 0;
    for (const llvm::Instruction& instruction : block) {
      const llvm::Function* callee = callee_of(instruction);
      size += 1 + (callee != nullptr ? size_of(*callee) : 0);
    }
    return size;
  }

 private:
  std::uint64_t size_of(const llvm::Function& function) {
    if (const auto [known, is_new] = sizes_.try_emplace(&function); !is_new) return known->second;
    std::uint64_t size = 0;
    for (const llvm::BasicBlock& block : function) size += size_of(block);
    return sizes_[&function] = size;
  }

  llvm::DenseMap<const llvm::Function*, std::uint64_t> sizes_;
};

}  // namespace

std::vector<RegionSize> measure_regions(llvm::Module& module, std::span<const Suspension> suspensions) {
  SizeCounter counter;
  std::vector<RegionSize> sizes(suspensions.size());
  for (const auto [point, size] : llvm::enumerate(sizes)) {
    if (!suspensions[point].resumes()) continue;
    for (const llvm::BasicBlock* block :
         llvm::depth_first(resume_block(*module.getFunction(kWorkItemName), point))) {
      size.instructions += counter.size_of(*block);
      if (const auto* end = llvm::dyn_cast<llvm::ReturnInst>(block->getTerminator()))
        size.may_run_long |= suspensions[llvm::cast<llvm::ConstantInt>(end->getOperand(0))->getZExtValue()]
                                 .is<at::Cancelled>();
    }
  }
  return sizes;
}

RegionCompiler::RegionCompiler(std::string_view bitcode, const KernelLayout& layout,
                               const Specialisation& specialisation)
    : layout_(layout), specialisation_(specialisation) {
  context_.setDiscardValueNames(true);
  module_ = module_from(bitcode, context_);
  work_item_ = module_->getFunction(kWorkItemName);
}

void RegionCompiler::build_scalar(std::uint32_t point) {
  build_region(*work_item_, specialisation_.local_size, point, 1).setName(region_name(point));
}

std::string RegionCompiler::build_in_lanes(std::uint32_t point) {
  if (layout_.lanes == 1) return layout_.why_scalar;
  std::string obstacle = obstacle_to_lanes(*resume_block(*work_item_, point), layout_.suspensions);
  if (!obstacle.empty()) return obstacle;
  llvm::Function& region = build_region(*work_item_, specialisation_.local_size, point, layout_.lanes);
  region.setName(region_name(point));
  return simd::widen_region(region, layout_.lanes, specialisation_.forces_lanes);
}

CodeUnit RegionCompiler::finish(CodeUnit unit) {
  llvm::SmallVector<llvm::Function*> regions;
  for (const std::uint32_t point : unit.points) regions.push_back(module_->getFunction(region_name(point)));
  unit.object = compile_for_host(*take_out(*module_, regions), unit.tier != Tier::Quick);
  return unit;
}

CodeUnit RegionCompiler::quick(std::vector<std::uint32_t> points) {
  PassRunner(*module_).run("build_regions", [&] {
    for (const std::uint32_t point : points) build_scalar(point);
  });
  return finish({Tier::Quick, std::move(points)});
}

CodeUnit RegionCompiler::optimised(std::uint32_t point, bool may_widen) {
  std::string obstacle = may_widen ? build_in_lanes(point) : "";
  if (may_widen && obstacle.empty()) return finish({Tier::Wide, {point}});
  build_scalar(point);
  return finish({.tier = Tier::Optimised, .points = {point}, .why_scalar = std::move(obstacle)});
}

}  // namespace kernscope::core::emulator
