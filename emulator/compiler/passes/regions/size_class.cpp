#include "emulator/compiler/passes/regions/size_class.hpp"

#include "emulator/compiler/passes/common/kernel.hpp"

namespace kernscope::core::emulator {

SizeClass class_of(const Size3& local_size, const KernelLayout& layout) {
  // A constant size decides the bounds of tiles, places the saved arrays, and frees a row from its loop. That
  // can halve a kernel's time. Elsewhere it gains nothing.
  const bool gains =
      volume(local_size) != local_size[0] || layout.saved_bytes != 0 || layout.warp_rows != 0 ||
      llvm::any_of(layout.objects, [](const ObjectInfo& object) { return object.space == Space::Local; });
  // Each reason for having no lanes stays with its own size.
  if (gains || (layout.lanes == 1 && layout.most_lanes > 1)) return {local_size, false, layout.lanes};
  return {{local_size[0] % layout.lanes == 0 ? layout.lanes : 1, 1, 1}, true, layout.lanes};
}

void restrict_to(const SizeClass& sizes, llvm::Function& region) {
  for (llvm::LoadInst* load : find_all<llvm::LoadInst>(
           region, [](const llvm::LoadInst& each) { return each.getParent()->isEntryBlock(); })) {
    const std::optional<unsigned> axis = local_size_axis(*load);
    if (axis == 0 && sizes.has_multiples) {
      assume_multiple(*load, sizes.size[0]);
    } else if (axis) {
      replace_and_erase(*load, llvm::ConstantInt::get(load->getType(), sizes.size[*axis]));
    } else if (state_field_of(*load) == offsetof(GroupState, row_length) && !sizes.has_multiples) {
      replace_and_erase(*load, llvm::ConstantInt::get(load->getType(), row_length(volume(sizes.size))));
    }
  }
}

}  // namespace kernscope::core::emulator
