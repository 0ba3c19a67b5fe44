#include "emulator/compiler/jit/region_compiler.hpp"

#include <llvm/IR/InstIterator.h>

#include "emulator/compiler/ir/bitcode.hpp"
#include "emulator/compiler/ir/pass_runner.hpp"
#include "emulator/compiler/ir/reachable.hpp"
#include "emulator/compiler/jit/host_compiler.hpp"
#include "emulator/compiler/passes/checks/prefilter_cells.hpp"
#include "emulator/compiler/passes/regions/build_region.hpp"
#include "emulator/compiler/passes/regions/copy_work_item.hpp"
#include "emulator/compiler/passes/regions/lane_plan.hpp"
#include "emulator/compiler/simd/marks.hpp"
#include "emulator/compiler/simd/widen_region.hpp"

namespace kernscope::core::emulator {
namespace {

/// A longer region would be optimised less well than its parts.
constexpr std::uint64_t kMostWithShortcuts = 16'000;
/// Such a function has no body yet.
constexpr std::uint64_t kJointInstructions = 80;

class SizeCounter {
 public:
  std::uint64_t size_of(llvm::ArrayRef<llvm::BasicBlock*> blocks) {
    std::uint64_t size = 0;
    for (const llvm::BasicBlock* block : blocks) size += size_of(*block);
    return size;
  }

 private:
  std::uint64_t size_of(const llvm::BasicBlock& block) {
    std::uint64_t size = 0;
    for (const llvm::Instruction& instruction : block) {
      const llvm::Function* callee = callee_of(instruction);
      size +=
          simd::is_joint(instruction) ? kJointInstructions : 1 + (callee != nullptr ? size_of(*callee) : 0);
    }
    return size;
  }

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
  llvm::Function& work_item = *module.getFunction(kWorkItemName);
  for (const auto [point, size] : llvm::enumerate(sizes)) {
    if (!suspensions[point].resumes()) continue;
    auto blocks = blocks_from(resume_block(work_item, point), Shortcuts::LeftOut);
    size.instructions = counter.size_of(blocks);
    for (const std::uint32_t end : points_reached(blocks))
      size.may_run_long |= suspensions[end].is<at::Cancelled>();
    if (may_be_passed(suspensions[point]) ||
        llvm::none_of(llvm::make_pointee_range(blocks), way_without_shortcut) ||
        !hides_order_of_warps(work_item, point, suspensions))
      continue;
    blocks = blocks_from(blocks.front(), Shortcuts::Taken);
    const std::uint64_t whole = counter.size_of(blocks);
    if (whole > kMostWithShortcuts) continue;
    size.instructions_with_shortcuts = whole;
    for (const std::uint32_t end : points_reached(blocks)) {
      if (may_be_passed(suspensions[end])) sizes[end].leaders.push_back(point);
    }
  }
  return sizes;
}

RegionCompiler::RegionCompiler(std::string_view bitcode, const KernelLayout& layout, const SizeClass& sizes,
                               bool forces_lanes)
    : layout_(layout), sizes_(sizes), forces_lanes_(forces_lanes) {
  context_.setDiscardValueNames(true);
  module_ = module_from(bitcode, context_);
  work_item_ = module_->getFunction(kWorkItemName);
}

llvm::Function& RegionCompiler::build_scalar(std::uint32_t point) {
  llvm::Function& region = build_region(*work_item_, point, 1, Shortcuts::LeftOut);
  region.setName(region_name(point));
  return region;
}

std::string RegionCompiler::build_in_lanes(std::uint32_t point, Shortcuts shortcuts) {
  if (layout_.lanes == 1) return layout_.why_scalar;
  std::string obstacle = obstacle_to_lanes(resume_block(*work_item_, point), layout_.suspensions);
  if (!obstacle.empty()) return obstacle;
  define_joint_updaters(*module_, layout_.lanes);
  llvm::Function& region = build_region(*work_item_, point, layout_.lanes, shortcuts);
  restrict_to(sizes_, region);
  region.setName(region_name(point));
  return simd::widen_region(region, layout_.lanes, forces_lanes_);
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

CodeUnit RegionCompiler::optimised(std::uint32_t point, bool may_widen, Shortcuts shortcuts) {
  if (may_widen && shortcuts == Shortcuts::Taken && build_in_lanes(point, shortcuts).empty())
    return finish({Tier::Wide, {point}});
  std::string obstacle = may_widen ? build_in_lanes(point, Shortcuts::LeftOut) : "";
  if (may_widen && obstacle.empty()) return finish({Tier::Wide, {point}});
  restrict_to(sizes_, build_scalar(point));
  return finish({.tier = Tier::Optimised, .points = {point}, .why_scalar = std::move(obstacle)});
}

}  // namespace kernscope::core::emulator
