#pragma once

#include <cstdint>

namespace kernscope::core::emulator {

enum class Rounding : std::uint8_t { Nearest, Zero, Down, Up };
enum class FloatOperation : std::uint8_t { Add, Subtract, Multiply, MultiplyAdd, Divide, SquareRoot };

namespace calls {

/// Double-precision arithmetic with a directed rounding, without the processor's rounding mode. The first two
/// parameters are a FloatOperation and a Rounding; `a` stands in for operands that the operation lacks.
double round_double(std::uint32_t operation, std::uint32_t rounding, double a, double b, double c);

}  // namespace calls
}  // namespace kernscope::core::emulator
