// Replacements for libclc functions that miss OpenCL's accuracy or flush subnormals. See pack_builtins.cpp.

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

// powr is exp(y * log(x)), and undefined wherever that product is.
OVERLOAD double powr(double x, double y) { return isnan(y * log(x)) ? NAN : host_pow(fabs(x), y); }
FOR_EACH_WIDTH(SPLIT_2, powr, double, double)

// The double version keeps subnormals, and gives a float's exact result.
#define THROUGH_DOUBLE(N, SPACE)                                                    \
  OVERLOAD double##N remquo(double##N, double##N, SPACE int##N*);                   \
  OVERLOAD float##N remquo(float##N x, float##N y, SPACE int##N* quotient) {        \
    return convert_float##N(remquo(convert_double##N(x), convert_double##N(y), quotient)); \
  }

#define IN_EACH_SPACE(N, ...) THROUGH_DOUBLE(N, global) THROUGH_DOUBLE(N, local) THROUGH_DOUBLE(N, private)

IN_EACH_SPACE(, )
FOR_EACH_WIDTH(IN_EACH_SPACE, )
