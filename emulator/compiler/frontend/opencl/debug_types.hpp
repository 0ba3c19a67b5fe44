#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "emulator/abi/debug_type.hpp"

namespace kernscope::core::emulator::opencl {

/// Turns Clang's debug types into the debugger's.
class TypeReader {
 public:
  explicit TypeReader(TypeTable& types) : types_(types) {}

  const DebugType& read(const llvm::DIType* type);

 private:
  const DebugType& read_derived(const llvm::DIDerivedType& type);
  const DebugType& read_array(const llvm::DICompositeType& type);
  const DebugType& read_enum(const llvm::DICompositeType& type);
  const DebugType& read_record(const llvm::DICompositeType& type);

  TypeTable& types_;
  llvm::DenseMap<const llvm::DIType*, const DebugType*> known_;
};

}  // namespace kernscope::core::emulator::opencl
