// Holds the maths builtins to OpenCL's error bounds, against the host's long double functions.

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "model/types/number.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

using Real = long double;
constexpr Real kPi = std::numbers::pi_v<Real>;
constexpr std::uint64_t kInputs = 1 << 13;

struct Function {
  std::string expression;
  double ulps;
  Real (*exact)(Real x, Real y);
};

Real sin_pi(Real x) {
  const Real turn = std::remainder(x, 2.0L);
  return std::sin(kPi * (std::fabs(turn) > 0.5L ? std::copysign(1.0L, turn) - turn : turn));
}

Real cos_pi(Real x) { return std::sin(kPi * (0.5L - std::fabs(std::remainder(x, 2.0L)))); }

#define OWN(expression, ulps, exact) \
  {expression, ulps, []([[maybe_unused]] Real x, [[maybe_unused]] Real y) -> Real { return exact; }}
#define UNARY(name, ulps) OWN(#name "(x)", ulps, name##l(x))
#define BINARY(name, ulps) OWN(#name "(x, y)", ulps, name##l(x, y))

std::vector<Function> functions() {
  // clang-format off
  return {UNARY(acos, 4), UNARY(acosh, 4), UNARY(asin, 4), UNARY(asinh, 4), UNARY(atan, 5), UNARY(atanh, 5),
          UNARY(cbrt, 2), UNARY(ceil, 0), UNARY(cos, 4), UNARY(cosh, 4), UNARY(erf, 16), UNARY(erfc, 16),
          UNARY(exp, 3), UNARY(exp2, 3), UNARY(exp10, 3), UNARY(expm1, 3), UNARY(floor, 0), UNARY(log, 3),
          UNARY(log2, 3), UNARY(log10, 3), UNARY(log1p, 2), UNARY(logb, 0), UNARY(rint, 0), UNARY(round, 0),
          UNARY(sin, 4), UNARY(sinh, 4), UNARY(sqrt, 0.5), UNARY(tan, 5), UNARY(tanh, 5), UNARY(tgamma, 16),
          UNARY(trunc, 0), BINARY(atan2, 6), BINARY(fdim, 0.501), BINARY(fmod, 0), BINARY(hypot, 4), BINARY(pow, 16),
          BINARY(remainder, 0), BINARY(fmax, 0), BINARY(fmin, 0),
          OWN("rsqrt(x)", 2, 1 / sqrtl(x)), OWN("x / y", 0.501, x / y), OWN("fma(x, y, x)", 0.501, fmal(x, y, x)),
          OWN("acospi(x)", 5, acosl(x) / kPi), OWN("asinpi(x)", 5, asinl(x) / kPi), OWN("atanpi(x)", 5, atanl(x) / kPi),
          OWN("atan2pi(x, y)", 6, atan2l(x, y) / kPi), OWN("sinpi(x)", 4, sin_pi(x)), OWN("cospi(x)", 4, cos_pi(x)),
          OWN("pown(x, N(-3))", 16, powl(x, -3)), OWN("rootn(x, N(3))", 16, cbrtl(x)), OWN("ldexp(x, N(-9))", 0.5, x / 512),
          OWN("remquo(x, y, &n)", 0, remainderl(x, y)), OWN("ldexp(frexp(x, &n), n)", 0, x),
          OWN("powr(x, y)", 16, std::isnan(y * logl(x)) ? NAN : powl(fabsl(x), y))};
  // clang-format on
}

/// Special values, then arbitrary bit patterns and ordinary ranges in turn.
Bytes inputs(Scalar scalar, std::uint64_t seed, std::uint64_t special_step) {
  const std::vector<double> specials{0.0,       -0.0, 1,     -1,      0.5,  2,      -3,   INFINITY,
                                     -INFINITY, NAN,  1e-40, -1e-310, 1e35, -1e300, -100, -745};
  Bytes bytes(kInputs * size_of(scalar));
  for (std::uint64_t i = 0; i < kInputs; ++i) {
    std::byte* to = &bytes[i * size_of(scalar)];
    const std::uint64_t bits = split_mix(seed, i);
    const double unit = static_cast<double>(bits >> 11) * 0x1p-52 - 1;
    if (i < specials.size() * specials.size()) {
      store_float(scalar, specials[i / special_step % specials.size()], to);
    } else if (i % 2 == 0) {
      store_integer(scalar, bits, to);
      if (std::isnan(to_double(load_number(scalar, to))))
        store_float(scalar, unit, to);  // No signalling NaNs.
    } else {
      store_float(scalar, unit * std::vector{1.0, 12.0, 160.0, 1100.0}[i / 2 % 4], to);
    }
  }
  return bytes;
}

struct Format {
  std::string type;
  int digits;
  int least_exponent;
  int greatest_exponent;
};

double error_in_ulps(Real got, Real exact, const Format& format) {
  if (std::isnan(got) || std::isnan(exact)) return std::isnan(got) == std::isnan(exact) ? 0 : INFINITY;
  const Real overflow = std::ldexp(1.0L, format.greatest_exponent + 1);
  exact = std::clamp(exact, -overflow, overflow);
  const int exponent = std::clamp(std::ilogb(exact), format.least_exponent, format.greatest_exponent);
  return static_cast<double>(
      std::ldexp(std::fabs(std::clamp(got, -overflow, overflow) - exact), format.digits - 1 - exponent));
}

void expect_accurate(const Format& format, const std::string& width) {
  const Scalar scalar = parse_element_type(format.type).scalar;
  const std::vector<Function> all = functions();
  std::string source = fmt::format(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #define N (int{1})
    kernel void k(global {0}{1}* out, global const {0}{1}* xs, global const {0}{1}* ys) {{
      size_t i = get_global_id(0), count = get_global_size(0);
      {0}{1} x = xs[i], y = ys[i];
      int{1} n;)",
                                   format.type, width);
  for (std::size_t f = 0; f < all.size(); ++f)
    source += fmt::format("out[{} * count + i] = {};\n", f, all[f].expression);
  LaunchPlan plan = plan_for(
      source + "}", std::to_string(kInputs / (width.empty() ? 1 : std::stoi(width))),
      fmt::format("out={0}[{1}] xs={0}[{2}] ys={0}[{2}]", format.type, all.size() * kInputs, kInputs));
  plan.buffers[1].contents = inputs(scalar, 1, 1);
  plan.buffers[2].contents = inputs(scalar, 2, 16);
  const KernelRun run = run_plan(plan);
  ASSERT_TRUE(as_marked(run));
  const auto at = [&](const char* buffer, std::uint64_t i) {
    return to_double(load_number(scalar, &run.buffers.at(buffer).data[i * size_of(scalar)]));
  };
  for (std::size_t f = 0; f < all.size(); ++f) {
    for (std::uint64_t i = 0; i < kInputs; ++i) {
      const Real exact = all[f].exact(at("xs", i), at("ys", i));
      const double error = error_in_ulps(at("out", f * kInputs + i), exact, format);
      if (error <= all[f].ulps) continue;
      ADD_FAILURE() << fmt::format("{} with x = {}, y = {} is {}, not {} ({} ulp)", all[f].expression,
                                   at("xs", i), at("ys", i), at("out", f * kInputs + i), exact, error);
      break;
    }
  }
}

TEST(DoubleSines, KeepTheirAccuracyNextToTheirZeros) {
  std::vector<double> xs{-0.0, 0x1p30, std::nextafter(0x1p30, 0.0)};
  for (std::uint64_t i = 0; xs.size() < kInputs; ++i)
    xs.push_back(static_cast<double>(kPi / 2 * static_cast<Real>(split_mix(3, i) >> (33 + i % 30))));
  LaunchPlan plan =
      plan_for(R"(kernel void k(global double* out, global const double* xs) {
      size_t i = get_global_id(0);
      out[4 * i] = sin(xs[i]), out[4 * i + 1] = cos(xs[i]), out[4 * i + 2] = sincos(xs[i], &out[4 * i + 3]);
    })",
               std::to_string(kInputs), fmt::format("out=double[{}] xs=double[{}]", 4 * kInputs, kInputs));
  const auto bytes = std::as_bytes(std::span(xs));
  plan.buffers[1].contents = Bytes(bytes.begin(), bytes.end());
  const std::vector<double> out = run_plan(plan).values<double>("out");
  EXPECT_TRUE(std::signbit(out[0]));
  for (std::size_t i = 0; i < out.size(); ++i) {
    const Real x = xs[i / 4];
    ASSERT_LE(error_in_ulps(out[i], i % 2 == 0 ? sinl(x) : cosl(x), {"double", 53, -1022, 1023}), 2)
        << xs[i / 4];
  }
}

class MathsAccuracy : public testing::TestWithParam<const char*> {};

TEST_P(MathsAccuracy, Half) { expect_accurate({"half", 11, -14, 15}, GetParam()); }
TEST_P(MathsAccuracy, Float) { expect_accurate({"float", 24, -126, 127}, GetParam()); }
TEST_P(MathsAccuracy, Double) { expect_accurate({"double", 53, -1022, 1023}, GetParam()); }

INSTANTIATE_TEST_SUITE_P(Width, MathsAccuracy, testing::Values("", "4"));

}  // namespace
}  // namespace kernscope::core::test
