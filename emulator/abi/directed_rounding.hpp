#pragma once

#include <cstdint>

namespace kernscope::core::emulator {

enum class Rounding : std::uint8_t { Nearest, Zero, Down, Up };
enum class FloatOperation : std::uint8_t { Add, Subtract, Multiply, MultiplyAdd, Divide, SquareRoot };

}  // namespace kernscope::core::emulator
