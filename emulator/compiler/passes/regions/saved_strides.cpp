#include "emulator/compiler/passes/regions/saved_strides.hpp"

#include <bit>

#include "emulator/compiler/passes/regions/lane_plan.hpp"
#include "emulator/compiler/simd/analysis.hpp"
#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator {

SavedStrides::SavedStrides(Kernel& kernel, bool barriers_divide_all_alike)
    : barriers_keep_step_(barriers_divide_all_alike) {
  const unsigned width = lanes_for(kernel);
  if (width == 1 || !lanes::put_in_loop_form(*kernel.function)) return;
  const lanes::Spread x{lanes::Spread::Kind::Certain, 1, static_cast<unsigned>(std::countr_zero(width))};
  lanes::Spread item = x;
  item.zero_bits = std::countr_zero(kernel.specialisation.local_size[0] | width);
  // Other regions may be scalar, and then lanes read memory at different moments.
  analysis_ = std::make_unique<lanes::Analysis>(
      *kernel.function, lanes::Analysis::Premises{width, {lanes::kUniform, lanes::kUniform, item, x}, false});
}

SavedStrides::~SavedStrides() = default;

bool SavedStrides::keeps_step(const llvm::BasicBlock& resume, const StopPoint& stop) const {
  const lanes::BlockTree& tree = analysis_->tree();
  const bool is_for_all =
      stop.kind == StopKind::Barrier || (stop.kind == StopKind::Collective && !stop.is_for_sub_group);
  return tree.loops().getLoopFor(barriers_keep_step_ && is_for_all ? tree.mask_owner(&resume) : &resume) ==
         nullptr;
}

void SavedStrides::note(llvm::LoadInst& load, const llvm::Instruction& value, const llvm::BasicBlock& resume,
                        const StopPoint& stop) const {
  if (!analysis_) return;
  const lanes::Spread spread = analysis_->spread_of(&value);
  if (spread.kind == lanes::Spread::Kind::Unseen || !spread.has_stride()) return;
  const bool is_certain = spread.kind == lanes::Spread::Kind::Certain && keeps_step(resume, stop);
  // Each lane's stack variable has another address in each region.
  if (value.getType()->isIntegerTy() || (is_certain && spread.stride == 0))
    lanes::note_stride(load, spread.stride, is_certain);
}

}  // namespace kernscope::core::emulator
