#include "emulator/compiler/passes/vary/vary.hpp"

namespace kernscope::core::emulator {

void trace_writes(Kernel& kernel, const std::vector<Access>& accesses) {
  for (const Access& access : accesses) {
    if (!writes(access.kind) ||
        common_space(kernel, access.target.reach).value_or(Space::Global) != Space::Global)
      continue;
    Builder builder(access.instruction->getNextNode());
    for (const Access::Piece& piece : access.pieces()) {
      llvm::Value* size = piece.size;
      if (llvm::isa<llvm::AtomicCmpXchgInst>(access.instruction))
        size = builder.CreateSelect(builder.CreateExtractValue(access.instruction, 1), size,
                                    builder.getInt64(0));
      llvm::Value* offset = builder.CreateAdd(access.target.offset, builder.getInt64(piece.start));
      kernel.call_at_site(builder, calls::trace_write, access.site, access.target.descriptor, offset, size);
    }
  }
}

}  // namespace kernscope::core::emulator
