#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

#include <cstdint>

namespace kernscope::core::emulator::opencl {

/// "_Z6vload4mPKf" is "vload4" with the parameters "mPKf". An unmangled name has no parameters.
struct MangledName {
  explicit MangledName(llvm::StringRef symbol) : base(symbol) {
    unsigned length = 0;
    if (!symbol.consume_front("_Z") || symbol.consumeInteger(10, length)) return;
    base = symbol.take_front(length);
    parameters = symbol.substr(length);
  }

  llvm::StringRef base;
  llvm::StringRef parameters;
};

/// The builtin library is stored as this many modules, so that a program reads only the few that it needs.
/// The file starts with their offsets, and the offset of its end, as 64-bit numbers.
inline constexpr unsigned kLibraryShards = 256;

inline unsigned shard_of(llvm::StringRef symbol) {
  return llvm::xxh3_64bits(MangledName(symbol).base) % kLibraryShards;
}

}  // namespace kernscope::core::emulator::opencl
