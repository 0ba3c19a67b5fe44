#include "emulator/compiler/jit/host_symbols.hpp"

#include <cmath>
#include <cstring>

#include "emulator/compiler/ir/runtime_call.hpp"

// The compiler's support library. Only their addresses are taken, so their parameters do not matter.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
void __extendhfsf2();
void __truncsfhf2();
void __truncdfhf2();
void __powisf2();
void __powidf2();
void __divti3();
void __udivti3();
void __modti3();
void __umodti3();
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace kernscope::core::emulator {
namespace {

template <class Function>
HostSymbol symbol(std::string_view name, Function* function) {
  return {name, reinterpret_cast<const void*>(function)};
}

using Unary = double(double);
using Binary = double(double, double);
using Ternary = double(double, double, double);
using Scale = double(double, int);
using Split = double(double, int*);

}  // namespace

#define LIBRARY(name) symbol(#name, ::name)
#define MATHS(Type, name) symbol<Type>(#name, ::name), LIBRARY(name##f)

std::vector<HostSymbol> host_symbols() {
  // clang-format off
  std::vector<HostSymbol> symbols{
      LIBRARY(memcpy), LIBRARY(memmove), LIBRARY(memset), LIBRARY(sincos), LIBRARY(sincosf),
      LIBRARY(__extendhfsf2), LIBRARY(__truncsfhf2), LIBRARY(__truncdfhf2), LIBRARY(__powisf2), LIBRARY(__powidf2),
      LIBRARY(__divti3), LIBRARY(__udivti3), LIBRARY(__modti3), LIBRARY(__umodti3),

      MATHS(Unary, sin), MATHS(Unary, cos), MATHS(Unary, tan), MATHS(Unary, exp), MATHS(Unary, exp2),
      MATHS(Unary, exp10), MATHS(Unary, log), MATHS(Unary, log2), MATHS(Unary, log10), MATHS(Unary, sqrt),
      MATHS(Unary, tanh), MATHS(Unary, erfc), MATHS(Unary, tgamma), MATHS(Unary, ceil), MATHS(Unary, floor), MATHS(Unary, trunc), MATHS(Unary, rint),
      MATHS(Unary, nearbyint), MATHS(Unary, round), MATHS(Unary, roundeven), MATHS(Binary, pow),
      MATHS(Binary, fmod), MATHS(Binary, remainder), MATHS(Binary, fmin), MATHS(Binary, fmax),
      MATHS(Ternary, fma), MATHS(Scale, ldexp), MATHS(Split, frexp),
  };
  // clang-format on
  for (const RuntimeCall& row : runtime_calls()) symbols.push_back({row.symbol, row.entry});
  return symbols;
}

}  // namespace kernscope::core::emulator
