#include <rapidcheck.h>

#include <cmath>

#include "model/data/compare.hpp"
#include "model/data/contents.hpp"
#include "model/support/bit_set.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

template <class T>
Array array_of(ElementType type, const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {{type, {bytes.size() / type.size()}}, Bytes(bytes.begin(), bytes.end())};
}

bool passes(float got, float expected, const Tolerance& tolerance) {
  return compare(array_of<float>({Scalar::F32}, {got}), array_of<float>({Scalar::F32}, {expected}), tolerance)
             .differing == 0;
}

TEST(Compare, NanAndZeroEqualThemselvesUnlessBitsAreAsked) {
  EXPECT_TRUE(passes(NAN, -NAN, {}));
  EXPECT_TRUE(passes(0.0F, -0.0F, {}));
  EXPECT_FALSE(passes(0.0F, -0.0F, {.bits = true}));
  EXPECT_FALSE(passes(NAN, 1, {.abs = INFINITY}));
  EXPECT_FALSE(passes(1, INFINITY, {.rel = 1}));
}

TEST(Compare, AnyOneBoundSuffices) {
  EXPECT_TRUE(passes(101, 100, {.abs = 0.5, .rel = 0.01}));
  EXPECT_TRUE(passes(0.25F, 0, {.abs = 0.5, .rel = 0.01}));
  EXPECT_FALSE(passes(102, 100, {.abs = 0.5, .rel = 0.01, .ulp = 5}));
}

TEST(Compare, UlpsCountRepresentableValues) {
  EXPECT_TRUE(rc::check([](std::int16_t mantissa) {
    const float start = std::ldexp(static_cast<float>(mantissa), *rc::gen::inRange(-160, 100));
    const auto steps = *rc::gen::inRange<std::uint64_t>(1, 40);
    float moved = start;
    for (std::uint64_t i = 0; i < steps; ++i) moved = std::nextafter(moved, INFINITY);
    return passes(moved, start, {.ulp = steps}) && !passes(moved, start, {.ulp = steps - 1});
  }));
}

TEST(Compare, WideIntegersAreExact) {
  const auto longs = [](std::uint64_t value) { return array_of<std::uint64_t>({Scalar::U64}, {value}); };
  EXPECT_EQ(compare(longs(UINT64_MAX), longs(UINT64_MAX - 1), {}).differing, 1U);
}

TEST(Compare, LeavesOutPaddingAndListsTheDifferences) {
  const Comparison result = compare(array_of<int>({Scalar::I32, 3}, {1, 2, 3, 9, 4, 5, 6, 9}),
                                    array_of<int>({Scalar::I32, 3}, {1, 2, 3, 0, 4, 8, 6, 0}), {});
  EXPECT_EQ(result.compared, 6U);
  EXPECT_THAT(result.worst, ElementsAre(5));
  EXPECT_EQ(result.largest_error, 3);
}

TEST(Compare, GivesTheLargestErrorsAHistogramAndTheWorstFirst) {
  std::vector<float> got(3 << 20, 1);
  const std::vector<float> expected = got;
  got[5] = 1 + 0x1p-23F;
  got[600] = 1 + 0x1p-21F;
  got[2 << 20] = 1.5;
  got.back() = -2;
  const Comparison result =
      compare(array_of({Scalar::F32}, got), array_of({Scalar::F32}, expected), {.ulp = 1});
  EXPECT_EQ(result.differing, 3U);
  EXPECT_THAT(result.worst, ElementsAre(got.size() - 1, 2 << 20, 600));
  EXPECT_THAT(result.ulp_histogram, ElementsAre(got.size() - 4, 1, 0, 1, 0, 0, 0, 2));
  EXPECT_EQ(result.largest_error, 3);
  EXPECT_EQ(result.largest_relative_error, 3);
  EXPECT_EQ(result.largest_ulp_error, 0x3f800000U + 0x40000000U);
}

/// Random bits, so that NaNs, infinities and subnormals occur.
TEST(Compare, AgreesWithAPlainLoopForEveryType) {
  for (int index = 0; index <= static_cast<int>(Scalar::F64); ++index) {
    const auto scalar = static_cast<Scalar>(index);
    const ArrayType type{{scalar}, {5000}};
    Array got{type, Bytes(type.bytes())};
    generate(Random{.seed = 1, .high = Integer{256}}, Scalar::U8, 0, got.data);
    Array expected = got;
    for (std::size_t i = 0; i < got.data.size(); ++i) {
      if (split_mix(2, i) % 4 == 0) expected.data[i] ^= static_cast<std::byte>(1 << split_mix(3, i) % 8);
    }
    const Tolerance tolerance{.abs = 2, .rel = 0x1p-6};
    BitSet differing;
    compare(got, expected, tolerance, &differing);
    for (std::uint64_t i = 0; i < differing.size(); ++i) {
      const double a = to_double(load_number(scalar, &got.data[i * size_of(scalar)]));
      const double b = to_double(load_number(scalar, &expected.data[i * size_of(scalar)]));
      const bool passes = std::isfinite(a) && std::isfinite(b)
                              ? std::fabs(a - b) <= std::max(tolerance.abs, tolerance.rel * std::fabs(b))
                              : a == b || (std::isnan(a) && std::isnan(b));
      ASSERT_NE(differing.has(i), passes) << name_of(scalar) << " " << a << " " << b;
    }
  }
}

TEST(Compare, DefaultToleranceScalesDownWithTheData) {
  EXPECT_LT(default_device_tolerance(array_of<float>({Scalar::F32}, {1e-20F})).abs, 1e-24);
  EXPECT_EQ(default_device_tolerance(array_of<float>({Scalar::F32}, {1e30F, 2})).abs, 1e-5);
  EXPECT_EQ(to_string(default_device_tolerance(array_of<int>({Scalar::I32}, {1}))), "exact");
}

}  // namespace
}  // namespace kernscope::core::test
