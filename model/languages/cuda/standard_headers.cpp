#include <fmt/format.h>

#include "model/languages/cuda/compile.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cuda {
namespace {

// NVRTC declares the device's functions itself, and CCCL has the integer types and their limits.
// Taking those from CCCL keeps a source that includes both free of conflicts.

constexpr std::string_view kStddef = R"(
#ifndef offsetof
#define offsetof(type, member) ((::size_t)__INTADDR__(&((type*)0)->member))
#endif
namespace std { typedef decltype(nullptr) nullptr_t; }
)";

constexpr std::string_view kStdlib = R"(
#include <cstddef>
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
)";

constexpr std::string_view kMath = R"(
// CCCL defines INFINITY and NAN again, with other words for the same values.
#pragma nv_diag_suppress 47
#ifndef INFINITY
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#endif
#ifndef NAN
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#endif
#ifndef HUGE_VAL
#define HUGE_VAL ((double)INFINITY)
#endif
#ifndef HUGE_VALF
#define HUGE_VALF INFINITY
#endif
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
)";

constexpr std::string_view kFloat = R"(
#ifndef FLT_MAX
#define FLT_RADIX 2
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MAX_10_EXP 38
#define FLT_EPSILON 1.1920928955078125e-7f
#define FLT_TRUE_MIN 1.4012984643248171e-45f
#define FLT_MIN 1.1754943508222875e-38f
#define FLT_MAX 3.4028234663852886e+38f
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MAX_10_EXP 308
#define DBL_EPSILON 2.220446049250313e-16
#define DBL_TRUE_MIN 4.9406564584124654e-324
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e+308
#endif
)";

/// Each also has a float form, whose name ends in f.
constexpr std::string_view kMathFunctions =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs fdim "
    "floor "
    "fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround "
    "modf "
    "nan nearbyint nextafter pow remainder remquo rint round scalbln scalbn sin sinh sqrt tan tanh tgamma "
    "trunc";

constexpr std::string_view kAlgorithm = R"(
namespace std {
template <class T> __device__ constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> __device__ constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> __device__ constexpr const T& clamp(const T& value, const T& low, const T& high) {
  return value < low ? low : high < value ? high : value;
}
}
)";

constexpr std::string_view kImplicit = R"(
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
)";

std::string also_in_std(std::string_view names, std::string_view suffix = "") {
  std::string text = "namespace std {";
  for (const std::string& name : split(names, ' ')) text += fmt::format(" using ::{}{};", name, suffix);
  return text + " }\n";
}

std::string integer_types() {
  std::string text = "#include <cuda/std/cstdint>\n" + also_in_std("intptr_t uintptr_t intmax_t uintmax_t");
  for (const int bits : {8, 16, 32, 64}) {
    text += also_in_std("int uint int_fast uint_fast int_least uint_least", fmt::format("{}_t", bits));
  }
  return text;
}

std::map<std::string, std::string> make_headers() {
  std::map<std::string, std::string> headers;
  const auto add = [&](const std::string& name, std::string_view text) {
    // The folder marks it as a system header.
    headers[name] = fmt::format("#pragma once\n#line 1 \"/__kernscope__/{}\"\n{}\n", name, text);
  };
  const auto add_c = [&](const std::string& stem, std::string_view text) {
    add("c" + stem, text);
    add(stem + ".h", fmt::format("#include <c{}>", stem));
  };
  add_c("assert", "");
  add_c("float", kFloat);
  add_c("inttypes", "#include <cstdint>");
  add_c("limits", "#include <cuda/std/climits>");
  add_c("math", std::string(kMath) + also_in_std(kMathFunctions) + also_in_std(kMathFunctions, "f") +
                    also_in_std("abs isfinite isinf isnan signbit"));
  add_c("stdbool", "");
  add_c("stddef", std::string(kStddef) + also_in_std("size_t ptrdiff_t"));
  add_c("stdint", integer_types());
  add_c("stdio", "#include <cstddef>\n" + also_in_std("printf"));
  add_c("stdlib", std::string(kStdlib) + also_in_std("abs labs llabs malloc free"));
  add_c("string", "#include <cstddef>\n" + also_in_std("memcpy memset"));
  add_c("time", also_in_std("clock clock_t"));
  add("algorithm", kAlgorithm);
  add("initializer_list", "");
  add("new", "");
  for (const char* name : {"array", "limits", "tuple", "type_traits", "utility"}) {
    add(name, fmt::format("#include <cuda/std/{}>\nnamespace std {{ using namespace ::cuda::std; }}", name));
  }
  add(std::string(kImplicitHeader), kImplicit);
  return headers;
}

}  // namespace

const std::map<std::string, std::string>& standard_headers() {
  static const std::map<std::string, std::string> headers = make_headers();
  return headers;
}

}  // namespace kernscope::core::cuda
