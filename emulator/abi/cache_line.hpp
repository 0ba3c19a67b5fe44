#pragma once

#include <cstdint>

namespace kernscope::core::emulator {

inline constexpr std::uint64_t kCacheLine = 64;

}  // namespace kernscope::core::emulator
