#include "emulator/compiler/passes/regions/saved_strides.hpp"

#include <bit>

#include "emulator/compiler/passes/regions/lane_plan.hpp"
#include "emulator/compiler/simd/analysis.hpp"
#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator {

SavedStrides::SavedStrides(Kernel& kernel, bool barriers_divide_all_alike)
    : barriers_keep_step_(barriers_divide_all_alike) {
  const unsigned width = lanes_for(kernel);
  if (width == 1 || !simd::put_in_loop_form(*kernel.function)) return;
  const simd::Uniformity x{simd::Uniformity::Kind::Certain, 1,
                           static_cast<unsigned>(std::countr_zero(width))};
  simd::Uniformity item = x;
  if (kernel.size.ask(SizeTest::WidthIsMultipleOf, width)) {
    assume_multiple(llvm::cast<llvm::Instruction>(*kernel.local_size(0)), width);
  } else {
    item.zero_bits = 0;
  }
  // Other regions may be scalar, and then lanes read memory at different moments.
  analysis_ = std::make_unique<simd::Analysis>(
      *kernel.function, simd::Analysis::Premises{width, {simd::kUniform, simd::kUniform, item, x}, false});
}

SavedStrides::~SavedStrides() = default;

bool SavedStrides::keeps_step(const llvm::BasicBlock& resume, const Suspension& suspension) const {
  const simd::BlockTree& tree = analysis_->tree();
  const bool is_for_all =
      suspension.is<at::Barrier>() || (suspension.is<at::GroupCollective>() && !suspension.is_for_sub_group);
  return tree.loops().getLoopFor(barriers_keep_step_ && is_for_all ? tree.mask_owner(&resume) : &resume) ==
         nullptr;
}

void SavedStrides::note(llvm::LoadInst& load, const llvm::Instruction& value, const llvm::BasicBlock& resume,
                        const Suspension& suspension) const {
  if (!analysis_) return;
  const simd::Uniformity uniformity = analysis_->uniformity_of(&value);
  if (uniformity.kind == simd::Uniformity::Kind::Unseen || !uniformity.has_stride()) return;
  const bool is_certain =
      uniformity.kind == simd::Uniformity::Kind::Certain && keeps_step(resume, suspension);
  // Each lane's stack variable has another address in each region.
  if (value.getType()->isIntegerTy() || (is_certain && uniformity.stride == 0))
    simd::note_stride(load, uniformity.stride, is_certain);
}

}  // namespace kernscope::core::emulator
