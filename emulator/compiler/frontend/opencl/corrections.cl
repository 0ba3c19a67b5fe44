// Replacements for libclc functions that miss OpenCL's accuracy, flush subnormals or are slow. See pack_builtins.cpp.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define OVERLOAD __attribute__((overloadable))

// The host's maths library; compiler/jit/host_symbols.cpp lists what may be called.
double host_erfc(double) __asm__("erfc");
double host_exp(double) __asm__("exp");
double host_exp2(double) __asm__("exp2");
double host_fmod(double, double) __asm__("fmod");
double host_ldexp(double, int) __asm__("ldexp");
double host_pow(double, double) __asm__("pow");
double host_remainder(double, double) __asm__("remainder");
double host_tgamma(double) __asm__("tgamma");

// Calls DEFINE(WIDTH, LOW, HIGH, ...) with the swizzles that split a vector of each width in two.
#define FOR_EACH_WIDTH(DEFINE, ...) \
  DEFINE(2, s0, s1, __VA_ARGS__)    \
  DEFINE(3, s01, s2, __VA_ARGS__)   \
  DEFINE(4, lo, hi, __VA_ARGS__)    \
  DEFINE(8, lo, hi, __VA_ARGS__)    \
  DEFINE(16, lo, hi, __VA_ARGS__)

#define SPLIT_1(N, LOW, HIGH, NAME, T) \
  OVERLOAD T##N NAME(T##N x) { return (T##N)(NAME(x.LOW), NAME(x.HIGH)); }

#define SPLIT_2(N, LOW, HIGH, NAME, T, U) \
  OVERLOAD T##N NAME(T##N x, U##N y) { return (T##N)(NAME(x.LOW, y.LOW), NAME(x.HIGH, y.HIGH)); }

#define SPREAD_2(N, LOW, HIGH, NAME, T, U) \
  OVERLOAD T##N NAME(T##N x, U y) { return NAME(x, (U##N)(y)); }

#define FROM_HOST_1(NAME, T)                         \
  OVERLOAD T NAME(T x) { return (T)host_##NAME(x); } \
  FOR_EACH_WIDTH(SPLIT_1, NAME, T)

#define FROM_HOST_2(NAME, T, U)                              \
  OVERLOAD T NAME(T x, U y) { return (T)host_##NAME(x, y); } \
  FOR_EACH_WIDTH(SPLIT_2, NAME, T, U)

// libclc's float version is right, and quick, until the result nears the subnormals.
#define FROM_HOST_WHEN(NAME, CONDITION)                                               \
  OVERLOAD float libclc_##NAME(float);                                                \
  OVERLOAD float NAME(float x) {                                                      \
    return __builtin_expect(CONDITION, 0) ? (float)host_##NAME(x) : libclc_##NAME(x); \
  }                                                                                   \
  FOR_EACH_WIDTH(SPLIT_1, NAME, float)

FROM_HOST_1(tgamma, half)
FROM_HOST_1(tgamma, float)
FROM_HOST_1(tgamma, double)
FROM_HOST_2(pow, double, double)
FROM_HOST_2(fmod, float, float)
FROM_HOST_2(remainder, float, float)
FROM_HOST_2(ldexp, float, int)
FROM_HOST_2(ldexp, double, int)
FOR_EACH_WIDTH(SPREAD_2, ldexp, float, int)
FOR_EACH_WIDTH(SPREAD_2, ldexp, double, int)
// With AVX-512, LLVM's own ldexp gives a vector of halves back unscaled.
FROM_HOST_2(ldexp, half, int)
FOR_EACH_WIDTH(SPREAD_2, ldexp, half, int)

FROM_HOST_WHEN(exp, x < -87.0f)
FROM_HOST_WHEN(exp2, x < -125.0f)
FROM_HOST_WHEN(erfc, x > 9.0f)

// sin(x + quarters * pi / 2), by Taylor's series about the nearest multiple of pi / 2.
static double turned_sine(double x, int quarters) {
  const double n = __builtin_rint(x * M_2_PI);
  double r = __builtin_fma(n, -0x1.921fb54442d18p+0, x);
  r = __builtin_fma(n, -0x1.1a62633145c07p-54, r);
  r = __builtin_fma(n, 0x1.f1976b7ed8fbcp-110, r);
  const double square = r * r;
  double odd = 1 / 355687428096000.0, even = 1 / 20922789888000.0;
#define TERM(ODD, EVEN) odd = __builtin_fma(odd, square, 1 / ODD), even = __builtin_fma(even, square, 1 / EVEN)
  TERM(-1307674368000.0, -87178291200.0);
  TERM(6227020800.0, 479001600.0);
  TERM(-39916800.0, -3628800.0);
  TERM(362880.0, 40320.0);
  TERM(-5040.0, -720.0);
  TERM(120.0, 24.0);
  TERM(-6.0, -2.0);
  quarters += (int)n;
  const double sine = __builtin_fma(r * square, odd, r), cosine = __builtin_fma(square, even, 1.0);
  const double result = (quarters & 1) != 0 ? cosine : sine;
  return (quarters & 2) != 0 ? -result : result;
}

// libclc's versions always make the long reduction that only huge arguments need.
#define QUICK_WHEN_SMALL(NAME, RESULT)                                                  \
  OVERLOAD double libclc_##NAME(double);                                                \
  OVERLOAD double NAME(double x) {                                                      \
    return __builtin_expect(__builtin_fabs(x) < 0x1p30, 1) ? RESULT : libclc_##NAME(x); \
  }                                                                                     \
  FOR_EACH_WIDTH(SPLIT_1, NAME, double)

QUICK_WHEN_SMALL(sin, (x == 0 ? x : turned_sine(x, 0)))
QUICK_WHEN_SMALL(cos, turned_sine(x, 1))

// powr is exp(y * log(x)), and undefined wherever that product is.
OVERLOAD double powr(double x, double y) { return isnan(y * log(x)) ? NAN : host_pow(fabs(x), y); }
FOR_EACH_WIDTH(SPLIT_2, powr, double, double)

// The double version keeps subnormals, and gives a float's exact result.
#define THROUGH_DOUBLE(N, SPACE)                                                    \
  OVERLOAD double##N remquo(double##N, double##N, SPACE int##N*);                   \
  OVERLOAD float##N remquo(float##N x, float##N y, SPACE int##N* quotient) {        \
    return convert_float##N(remquo(convert_double##N(x), convert_double##N(y), quotient)); \
  }

#define SINE_AND_COSINE(N, SPACE)                                      \
  OVERLOAD double##N sincos(double##N x, SPACE double##N* cosine) {    \
    *cosine = cos(x);                                                  \
    return sin(x);                                                     \
  }

#define IN_EACH_SPACE(N, LOW, HIGH, DEFINE) DEFINE(N, global) DEFINE(N, local) DEFINE(N, private)

IN_EACH_SPACE(, , , THROUGH_DOUBLE)
FOR_EACH_WIDTH(IN_EACH_SPACE, THROUGH_DOUBLE)
IN_EACH_SPACE(, , , SINE_AND_COSINE)
FOR_EACH_WIDTH(IN_EACH_SPACE, SINE_AND_COSINE)
