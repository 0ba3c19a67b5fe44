#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include <array>
#include <cstring>
#include <set>

#include "emulator/compiler/frontend/opencl/mangled_name.hpp"
#include "emulator/compiler/frontend/opencl/steps.hpp"
#include "model/support/error.hpp"

extern "C" const char kernscope_builtin_library_begin[];  // NOLINT(modernize-avoid-c-arrays)

namespace kernscope::core::emulator::opencl {
namespace {

llvm::MemoryBufferRef shard_bytes(unsigned shard) {
  std::array<std::uint64_t, 2> range{};
  std::memcpy(range.data(), kernscope_builtin_library_begin + shard * sizeof(std::uint64_t), sizeof range);
  return {{kernscope_builtin_library_begin + range[0], range[1] - range[0]}, "builtins"};
}

}  // namespace

void link_builtin_library(llvm::Module& module) {
  std::set<unsigned> shards;
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() && !function.use_empty() && function.getName().starts_with("_Z")) {
      shards.insert(shard_of(function.getName()));
    }
  }
  for (const unsigned shard : shards) {
    auto library = llvm::getLazyBitcodeModule(shard_bytes(shard), module.getContext());
    if (!library)
      throw BackendError("the builtin library is damaged: " + llvm::toString(library.takeError()));
    // A user may define an overload that the library also has, and keeps it.
    if (llvm::Linker::linkModules(module, std::move(*library), llvm::Linker::LinkOnlyNeeded)) {
      throw BackendError("the builtin library could not be linked");
    }
  }
}

}  // namespace kernscope::core::emulator::opencl
