// Replacements for libclc functions that miss OpenCL's accuracy or flush subnormals. See pack_builtins.cpp.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define OVERLOAD __attribute__((overloadable))

// The host's maths library; emulator/jit/host_symbols.cpp lists what may be called.
double host_tgamma(double) __asm__("tgamma");
double host_pow(double, double) __asm__("pow");
double host_fmod(double, double) __asm__("fmod");
double host_remainder(double, double) __asm__("remainder");

#define LANE_BY_LANE_1(NAME, T)                                                      \
  OVERLOAD T##2 NAME(T##2 x) { return (T##2)(NAME(x.s0), NAME(x.s1)); }              \
  OVERLOAD T##3 NAME(T##3 x) { return (T##3)(NAME(x.s01), NAME(x.s2)); }             \
  OVERLOAD T##4 NAME(T##4 x) { return (T##4)(NAME(x.lo), NAME(x.hi)); }              \
  OVERLOAD T##8 NAME(T##8 x) { return (T##8)(NAME(x.lo), NAME(x.hi)); }              \
  OVERLOAD T##16 NAME(T##16 x) { return (T##16)(NAME(x.lo), NAME(x.hi)); }

#define LANE_BY_LANE_2(NAME, T)                                                                    \
  OVERLOAD T##2 NAME(T##2 x, T##2 y) { return (T##2)(NAME(x.s0, y.s0), NAME(x.s1, y.s1)); }        \
  OVERLOAD T##3 NAME(T##3 x, T##3 y) { return (T##3)(NAME(x.s01, y.s01), NAME(x.s2, y.s2)); }      \
  OVERLOAD T##4 NAME(T##4 x, T##4 y) { return (T##4)(NAME(x.lo, y.lo), NAME(x.hi, y.hi)); }        \
  OVERLOAD T##8 NAME(T##8 x, T##8 y) { return (T##8)(NAME(x.lo, y.lo), NAME(x.hi, y.hi)); }        \
  OVERLOAD T##16 NAME(T##16 x, T##16 y) { return (T##16)(NAME(x.lo, y.lo), NAME(x.hi, y.hi)); }

#define FROM_HOST_1(NAME, T)                             \
  OVERLOAD T NAME(T x) { return (T)host_##NAME(x); }     \
  LANE_BY_LANE_1(NAME, T)

#define FROM_HOST_2(NAME, T)                                  \
  OVERLOAD T NAME(T x, T y) { return (T)host_##NAME(x, y); }  \
  LANE_BY_LANE_2(NAME, T)

// libclc's float version is right, and quick, until the result nears the subnormals.
#define WIDEN_WHEN(NAME, CONDITION)                                                          \
  OVERLOAD float libclc_##NAME(float);                                                       \
  OVERLOAD float NAME(float x) {                                                             \
    return __builtin_expect(CONDITION, 0) ? (float)NAME((double)x) : libclc_##NAME(x);       \
  }                                                                                          \
  LANE_BY_LANE_1(NAME, float)

FROM_HOST_1(tgamma, half)
FROM_HOST_1(tgamma, float)
FROM_HOST_1(tgamma, double)
FROM_HOST_2(pow, double)
FROM_HOST_2(fmod, float)
FROM_HOST_2(remainder, float)

WIDEN_WHEN(exp, x < -87.0f)
WIDEN_WHEN(exp2, x < -125.0f)
WIDEN_WHEN(erfc, x > 9.0f)
