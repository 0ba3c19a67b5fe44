#include <cmath>
#include <numbers>
#include <random>

#include "tests/library/backends.hpp"

namespace kernscope::test {
namespace {

using Complex = std::complex<double>;

ON_EACH_BACKEND(Operations);

TEST_P(Operations, CopyRegions) {
  const auto to = zeros<int>({3, 4}, backend());
  copy(to.slice({{1}, {.step = 2}}), counting({4, 4}).slice({{2}, {1, 3}}));
  EXPECT_THAT(to.get(), ElementsAre(0, 0, 0, 0, 9, 0, 10, 0, 13, 0, 14, 0));
  EXPECT_REFUSED(InputError, copy(to, counting(12)), "cannot copy shape (12) to shape (3, 4)");
}

TEST_P(Operations, CopyBetweenRegionsThatOverlap) {
  const auto x = counting(6);
  copy(x.slice({{1}}), x.slice({{0, 5}}));
  EXPECT_THAT(x.get(), ElementsAre(0, 0, 1, 2, 3, 4));
  copy(x, x.slice({{.step = -1}}));
  EXPECT_THAT(x.get(), ElementsAre(4, 3, 2, 1, 0, 0));
}

TEST_P(Operations, TransposeAnyAxes) {
  const auto turned = transpose(counting({2, 3, 4}), {2, 0, 1});
  ASSERT_EQ(turned.shape(), (Shape{4, 2, 3}));
  EXPECT_TRUE(turned.is_row_major());
  EXPECT_THAT(turned[1].get(), ElementsAre(1, 5, 9, 13, 17, 21));
  EXPECT_THAT(transpose(counting({2, 2})).get(), ElementsAre(0, 2, 1, 3));
}

TEST_P(Operations, ConvertFloatsToIntegersBySaturating) {
  const auto x = to_device(std::vector<float>{-1.9F, 2.9F, 300, -3e38F, INFINITY, NAN}, backend());
  EXPECT_THAT(convert<std::uint8_t>(x).get(), ElementsAre(0, 2, 255, 0, 255, 0));
  EXPECT_THAT(convert<std::int8_t>(x).get(), ElementsAre(-1, 2, 127, -128, 127, 0));
  EXPECT_THAT(convert<int>(x).get(), ElementsAre(-1, 2, 300, INT32_MIN, INT32_MAX, 0));
  EXPECT_THAT(convert<std::int64_t>(x).get(), ElementsAre(-1, 2, 300, INT64_MIN, INT64_MAX, 0));
  EXPECT_THAT(convert<std::uint64_t>(convert<double>(x)).get(), ElementsAre(0, 2, 300, 0, UINT64_MAX, 0));
}

TEST_P(Operations, ConvertOtherTypes) {
  const auto x = to_device(std::vector{-1, 257, 2049, 70000}, backend());
  EXPECT_THAT(convert<std::uint8_t>(x).get(), ElementsAre(255, 1, 1, 112));
  EXPECT_THAT(convert<float>(convert<Half>(x)).get(), ElementsAre(-1, 257, 2048, INFINITY));
  EXPECT_THAT(convert<Half>(to_device(std::vector{0.1}, backend())).get(), ElementsAre(Half(0.1)));
  const auto z = convert<std::complex<float>>(x.slice({{.step = -3}}));
  EXPECT_THAT(convert<Complex>(z).get(), ElementsAre(Complex(70000, 0), Complex(-1, 0)));
  EXPECT_THAT((convert<std::array<float, 2>>(x.view<std::array<int, 2>>()).get().back()),
              ElementsAre(2049, 70000));
  EXPECT_REFUSED(InputError, convert<float>(z), "drop the imaginary part");
}

TEST_P(Operations, SumAlongEachAxis) {
  const auto x = counting({2, 3, 2});
  EXPECT_THAT(sum(x, 0).get(), ElementsAre(6, 8, 10, 12, 14, 16));
  EXPECT_THAT(sum(x, 1).get(), ElementsAre(6, 9, 24, 27));
  EXPECT_THAT(sum(x, -1).get(), ElementsAre(1, 5, 9, 13, 17, 21));
  EXPECT_EQ(sum(x, 1).shape(), (Shape{2, 2}));
  EXPECT_THAT(sum(x.slice({{0, 0}}), 0).get(), ElementsAre(0, 0, 0, 0, 0, 0));
  EXPECT_THAT(sum(to_device(std::vector<Complex>{{1, 2}, {3, 4}}, backend()), 0).get(),
              ElementsAre(Complex(4, 6)));
  EXPECT_REFUSED(InputError, sum(x, 3), "has no axis 3");
}

TEST_P(Operations, SumLongAxesExactlyOrNearly) {
  for (const std::int64_t n : {1, 32, 33, 1025, 100'003})
    EXPECT_THAT(sum(counting<std::int64_t>(n), 0).get(), ElementsAre(n * (n - 1) / 2));
  // One running total would be off by 1%.
  EXPECT_NEAR(sum(to_device(std::vector(1'000'000, 0.1F), backend()), 0).get()[0], 1e5, 0.2);
  EXPECT_THAT(sum(to_device(std::vector{INT32_MAX, 1}, backend()), 0).get(), ElementsAre(INT32_MIN));
}

std::vector<Complex> by_definition(std::vector<Complex> x, std::size_t length) {
  x.resize(length);
  std::vector<Complex> y(length);
  for (std::size_t k = 0; k < length; ++k) {
    for (std::size_t j = 0; j < length; ++j) {
      const double turns = static_cast<double>(j * k % length) / static_cast<double>(length);
      y[k] += x[j] * std::polar(1.0, -2 * std::numbers::pi * turns);
    }
  }
  return y;
}

double distance(const std::vector<Complex>& a, const std::vector<Complex>& b) {
  double most = a.size() == b.size() ? 0 : INFINITY;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (!(std::abs(a[i] - b[i]) <= most))
      most = std::isnan(std::abs(a[i])) ? INFINITY : std::abs(a[i] - b[i]);
  }
  return most;
}

std::vector<Complex> noise(std::size_t count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<double> part(-1, 1);
  std::vector<Complex> values(count);
  for (Complex& value : values) value = {part(random), part(random)};
  return values;
}

TEST_P(Operations, FftAgreesWithItsDefinitionForEveryRadix) {
  for (const std::size_t n : {1, 2, 3, 8, 16, 17, 64, 100, 256, 1000}) {
    std::vector<Complex> values = noise(n);
    const auto spectrum = fft(to_device(values, backend()));
    EXPECT_LT(distance(spectrum.get(), by_definition(values, std::bit_ceil(n))), 1e-12) << n;
    values.resize(std::bit_ceil(n));
    EXPECT_LT(distance(inverse_fft(spectrum).get(), values), 1e-14) << n;
  }
}

TEST_P(Operations, FftOfRealFloatsAlongAnyAxis) {
  const auto x = convert<float>(to_device(noise(2 * 30), {2, 30, 1}, backend()).view<double>());
  const Array<std::complex<float>> spectrum = fft(x, 1);
  ASSERT_EQ(spectrum.shape(), (Shape{2, 32, 2}));
  const auto line = [](const auto& array) { return convert<Complex>(array[1].transposed()[1]).get(); };
  EXPECT_LT(distance(line(spectrum), by_definition(line(x), 32)), 1e-5);
}

}  // namespace
}  // namespace kernscope::test
