#pragma once

#include <string_view>
#include <vector>

namespace kernscope::core::emulator {

struct HostSymbol {
  std::string_view name;
  const void* address;
};

/// All that generated code may call: the runtime, and the library functions that LLVM lowers operations to.
std::vector<HostSymbol> host_symbols();

}  // namespace kernscope::core::emulator
