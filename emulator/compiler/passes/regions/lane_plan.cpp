// In lanes, work-items interleave where scalar code runs them one after another. Without a race, only atomics
// and some calls into the runtime can tell, so those decide which regions stay scalar.

#include "emulator/compiler/passes/regions/lane_plan.hpp"

#include <llvm/ADT/SetVector.h>

#include "emulator/compiler/passes/common/analyses.hpp"
#include "emulator/compiler/passes/regions/copy_work_item.hpp"
#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr unsigned kFewestLanes = 4;
/// Scalar work-items share one frame unless it must outlive a suspension point, but lanes cannot.
constexpr std::uint64_t kMaxFrameBytes = 16 << 20;

unsigned lanes_within(unsigned most, SizeQuestions& size) {
  return most > 1 && size.ask(SizeTest::WidthIsAtLeast, kFewestLanes)
             ? size.largest(SizeTest::WidthIsAtLeast, most)
             : 1;
}

simd::Commutation commutation_of(const Access& access) {
  if (access.has_own_operation() || !commutes(*access.instruction)) return simd::kCommutesWithNothing;
  const auto& update = llvm::cast<llvm::AtomicRMWInst>(*access.instruction);
  const auto operation =
      update.getOperation() == llvm::AtomicRMWInst::Sub ? llvm::AtomicRMWInst::Add : update.getOperation();
  return update.getType()->getIntegerBitWidth() << 8 | operation;
}

bool is_in_cycle(llvm::BasicBlock* block) {
  return llvm::any_of(llvm::successors(block), [&](llvm::BasicBlock* next) {
    return llvm::is_contained(blocks_from(next, Shortcuts::LeftOut), block);
  });
}

std::string_view obstacle_in(std::span<const Suspension> suspensions, const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::ReturnInst>(instruction)) {
    const auto point = llvm::cast<llvm::ConstantInt>(instruction.getOperand(0))->getZExtValue();
    return suspensions[point].is<at::Spin>() ? "a loop may wait for another work-item" : "";
  }
  if (!llvm::isa<llvm::CallInst>(instruction)) return "";
  if (makes_call(instruction, row_of(calls::print)) || makes_call(instruction, row_of(calls::print_list)))
    return "it prints";
  return makes_call(instruction, row_of(calls::read_clock)) ? "it reads the clock" : "";
}

using Atomics = llvm::SmallVector<llvm::Instruction*>;

/// Also adds the atomics that it finds.
std::string_view obstacle_in(std::span<const Suspension> suspensions,
                             llvm::ArrayRef<llvm::BasicBlock*> blocks, Atomics& atomics) {
  for (llvm::BasicBlock* block : blocks) {
    for (llvm::Instruction& instruction : *block) {
      if (const std::string_view reason = obstacle_in(suspensions, instruction); !reason.empty())
        return reason;
      if (simd::commutation_of(instruction).value_or(simd::kCommutesWithAll) != simd::kCommutesWithAll)
        atomics.push_back(&instruction);
    }
  }
  return "";
}

bool all_commute(const Atomics& atomics) {
  return llvm::all_of(atomics, [&](const llvm::Instruction* atomic) {
    return simd::commutation_of(*atomic) != simd::kCommutesWithNothing &&
           simd::commutation_of(*atomic) == simd::commutation_of(*atomics.front());
  });
}

}  // namespace

std::string_view obstacle_to_lanes(const Kernel& kernel) {
  const Specialisation& wanted = kernel.specialisation;
  if (wanted.races == RaceMode::Exact) return "the exact race detector takes one work-item at a time";
  if (wanted.lanes == 1) return "lanes are off";
  return kernel.tables.uses_heap ? "the kernel uses the heap" : "";
}

unsigned most_lanes(const Kernel& kernel) {
  if (!obstacle_to_lanes(kernel).empty()) return 1;
  return kernel.runs_whole_warps ? kWarpSize : kernel.specialisation.lanes;
}

unsigned lanes_for(const Kernel& kernel) { return lanes_within(most_lanes(kernel), kernel.size); }

KernelLayout fit_to_size(KernelLayout layout, const Size3& local_size) {
  SizeQuestions size(local_size);
  layout.lanes = lanes_within(layout.most_lanes, size);
  if (layout.lanes == 1 && layout.most_lanes > 1)
    layout.why_scalar = "the group has fewer than 4 work-items along x";
  if (layout.lanes > 1 && layout.frame_bytes * volume(local_size) > kMaxFrameBytes) {
    layout.lanes = 1;
    layout.why_scalar = "its private arrays are too large";
  }
  if (layout.lanes > 1 || llvm::count_if(layout.suspensions, std::mem_fn(&Suspension::resumes)) > 1)
    layout.frame_stride = round_up(layout.frame_bytes, 16);
  return layout;
}

void isolate_atomics(const std::vector<Access>& accesses) {
  for (const Access& access : accesses) {
    if (!access.may_synchronise()) continue;
    Builder builder(access.instruction);
    simd::call_mark(builder, simd::Mark::BeginSerial, {builder.getInt32(commutation_of(access))});
    builder.SetInsertPoint(access.instruction->getNextNode());
    simd::call_mark(builder, simd::Mark::EndSerial);
  }
}

std::string obstacle_to_lanes(llvm::BasicBlock* start, std::span<const Suspension> suspensions) {
  Atomics atomics;
  const std::string_view reason = obstacle_in(suspensions, blocks_from(start, Shortcuts::LeftOut), atomics);
  // Lanes take a single atomic outside loops in the scalar order.
  if (!reason.empty() || all_commute(atomics) ||
      (atomics.size() == 1 && !is_in_cycle(atomics[0]->getParent())))
    return std::string(reason);
  return "the order of its atomics could show in the results";
}

bool hides_order_of_warps(llvm::Function& work_item, std::uint32_t point,
                          std::span<const Suspension> suspensions) {
  llvm::SetVector<std::uint32_t> points;
  points.insert(point);
  Atomics atomics;
  // Warps stay out of step until the next barrier.
  for (std::size_t next = 0; next < points.size(); ++next) {
    const auto blocks = blocks_from(resume_block(work_item, points[next]), Shortcuts::LeftOut);
    if (!obstacle_in(suspensions, blocks, atomics).empty()) return false;
    for (const std::uint32_t end : points_reached(blocks)) {
      // A trap stops the other warps where they are.
      if (suspensions[end].is<at::Trap, at::NamedBarrier>()) return false;
      if (suspensions[end].is<at::WarpCollective>()) points.insert(end);
    }
  }
  return all_commute(atomics);
}

}  // namespace kernscope::core::emulator
