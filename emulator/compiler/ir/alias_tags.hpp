#pragma once

#include <llvm/IR/MDBuilder.h>

namespace kernscope::core::emulator {

/// Kinds of host memory that never overlap. Telling LLVM so keeps values in registers.
enum class Memory : std::uint8_t {
  Global,
  Local,
  Private,
  Saved,
  Control,
  WarpWords,
  Definedness,
  RaceCells
};

inline llvm::MDNode* alias_tag(llvm::LLVMContext& context, Memory memory) {
  llvm::MDBuilder metadata(context);
  llvm::MDNode* type = metadata.createTBAAScalarTypeNode(std::to_string(static_cast<int>(memory)),
                                                         metadata.createTBAARoot("kernscope"));
  return metadata.createTBAAStructTagNode(type, type, 0);
}

template <class Access>
Access* in(Memory memory, Access* access) {
  access->setMetadata(llvm::LLVMContext::MD_tbaa, alias_tag(access->getContext(), memory));
  return access;
}

}  // namespace kernscope::core::emulator
