#include "emulator/compiler/passes/debug/debug.hpp"

namespace kernscope::core::emulator {

void observe_accesses(Kernel& kernel, const std::vector<Access>& accesses) {
  for (const Access& access : accesses) {
    const Target& target = access.target;
    const auto space = common_space(kernel, target.reach);
    // An object on the stack is one of the compiler's temporaries.
    const auto object = target.reach.only_object();
    if (object && space == Space::Private && !kernel.tables.objects[*object].arena_offset) continue;
    if (writes(access.kind) && space.value_or(Space::Global) == Space::Global) {
      auto* first = llvm::dyn_cast<llvm::Instruction>(access.host);
      Builder builder(first != nullptr ? first : access.instruction);
      call_runtime(builder, calls::keep_bytes, kernel.group_state(), target.descriptor, target.offset,
                   access.size);
    }
    Builder builder(access.instruction->getNextNode());
    for (const Access::Piece& piece : access.pieces()) {
      llvm::Value* wrote = builder.getInt32(writes(access.kind) ? 1 : 0);
      if (llvm::isa<llvm::AtomicCmpXchgInst>(access.instruction))
        wrote = builder.CreateZExt(builder.CreateExtractValue(access.instruction, 1), wrote->getType());
      llvm::Value* offset = builder.CreateAdd(target.offset, builder.getInt64(piece.start));
      kernel.call_at_site(builder, calls::observe_access, access.site, target.descriptor, offset, piece.size,
                          wrote);
    }
  }
}

}  // namespace kernscope::core::emulator
