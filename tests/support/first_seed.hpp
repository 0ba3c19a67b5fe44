#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace kernscope::core::test {

/// Where the random kernels start counting: $KERNSCOPE_FIRST_SEED, or 0.
inline std::uint64_t first_seed() {
  const char* given = std::getenv("KERNSCOPE_FIRST_SEED");
  return given != nullptr ? std::stoull(given) : 0;
}

}  // namespace kernscope::core::test
