#include "emulator/compiler/passes/vary/approximations.hpp"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <cmath>

#include "emulator/compiler/ir/primitives.hpp"
#include "emulator/compiler/ir/source_info.hpp"

namespace kernscope::core::emulator {
namespace {

struct Accuracy {
  double ulp;
  llvm::StringLiteral names;
};

/// OpenCL's bounds, rounded up. Where it gives none, as for lgamma and mix, those of like functions.
constexpr auto kAccuracies = std::to_array<Accuracy>({
    {3, "cbrt degrees division exp exp10 exp2 expm1 log log10 log1p log2 radians rsqrt sqrt"},
    {4, "acos acosh asin asinh cos cosh cospi hypot mix sin sincos sinh sinpi smoothstep"},
    {6, "acospi asinpi atan atan2 atan2pi atanh atanpi distance length normalize tan tanh tanpi"},
    {16, "erf erfc lgamma lgamma_r pow pown powr rootn tgamma"},
});

/// What OpenCL allows its half_ functions. The native_ ones have no bound, and get the same.
constexpr double kRough = 0x1p-10;

std::optional<Approximation> in_opencl(const std::string& name, const llvm::Type& type, bool relaxed_maths) {
  const llvm::StringRef text = name;
  const auto* row = llvm::find_if(kAccuracies, [&](const Accuracy& accuracy) {
    return llvm::is_contained(llvm::split(accuracy.names, ' '), text);
  });
  const bool is_basic = name == "division" || name == "sqrt";
  if (text.starts_with("native_") || text.starts_with("half_") || text.starts_with("fast_") ||
      (relaxed_maths && type.isFloatTy() && row != kAccuracies.end() && !is_basic)) {
    // Near their zeros, the hardware's versions of these have an error that does not shrink with the result.
    const bool has_zeros = text.contains("sin") || text.contains("cos") || text.contains("log");
    return Approximation{name, kRough, has_zeros ? kRough / 2 : 0};
  }
  if (row == kAccuracies.end() || (is_basic && !type.isFloatTy())) return std::nullopt;
  return Approximation{name, std::ldexp(row->ulp, 1 - type.getFPMantissaWidth())};
}

/// docs/ptx-arithmetic.md has the measured distances.
std::optional<Approximation> in_ptx(const std::string& name) {
  const llvm::StringRef text = name;
  if (!text.contains(".approx.") && !text.contains(".full.")) return std::nullopt;
  if (text.contains("bf16")) return Approximation{name, 0x1p-7};
  if (text.contains("f16") || text.starts_with("tanh")) return Approximation{name, 0x1p-10};
  if (text.contains("f64")) return Approximation{name, text.contains("ftz") ? 0x1p-19 : 0x1p-51};
  if (text.starts_with("sin") || text.starts_with("cos")) return Approximation{name, 0, 0x1p-20, 0x1p-23};
  return Approximation{name, 0x1p-22, text.starts_with("lg2") ? 0x1p-22 : 0};
}

}  // namespace

std::string builtin_called_by(const llvm::Instruction& instruction) {
  const llvm::Function* callee = callee_of(instruction);
  if (callee == nullptr || !is_opaque(*callee)) return "";
  return plain_name(callee->getName());
}

std::optional<Approximation> approximation_in(const llvm::Instruction& instruction, Api api,
                                              bool relaxed_maths) {
  const llvm::Type& type = *instruction.getType()->getScalarType();
  if (!type.isFloatingPointTy()) return std::nullopt;
  const std::string name = builtin_called_by(instruction);
  if (api == Api::Cuda) return in_ptx(name);
  return in_opencl(instruction.getOpcode() == llvm::Instruction::FDiv ? "division" : name, type,
                   relaxed_maths);
}

}  // namespace kernscope::core::emulator
