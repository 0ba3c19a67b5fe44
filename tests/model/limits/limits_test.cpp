#include <rapidcheck.h>

#include <cmath>

#include "model/limits/limits.hpp"
#include "model/limits/local_size.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

constexpr DeviceLimits kGpu{
    .max_group_size = 1024, .max_local_size = {1024, 1024, 64}, .local_bytes = 48 << 10};

TEST(Limits, EachFaultIsNamedWithASizeThatFits) {
  const auto broken = [](Size3 global, Size3 local) { return broken_limits({{3, global, local}}, {}, kGpu); };
  EXPECT_THAT(broken({1000, 1, 1}, {64, 1, 1}),
              ElementsAre(AllOf(HasSubstr("does not divide"), HasSubstr("50x1x1 would fit"))));
  EXPECT_THAT(broken({64, 64, 1}, {64, 32, 1}),
              ElementsAre(AllOf(HasSubstr("2048 work-items"), HasSubstr("64x16x1 would fit"))));
  EXPECT_THAT(broken({1, 1, 128}, {1, 1, 128}), ElementsAre(HasSubstr("64 on axis 2")));
  EXPECT_THAT(broken({8, 1, 1}, {0, 1, 1}), ElementsAre(HasSubstr("no work-items")));
  EXPECT_THAT(broken({0, 1, 1}, {1, 1, 1}), ElementsAre(HasSubstr("global size")));
  EXPECT_THAT(broken_limits({{}, 9 << 10}, {.local_bytes = 40 << 10}, kGpu),
              ElementsAre(HasSubstr("50176 bytes of local memory")));
}

TEST(Limits, AChosenSizeAlwaysFits) {
  EXPECT_TRUE(rc::check([] {
    const auto extent = rc::gen::inRange<std::uint64_t>(1, 5000);
    Geometry geometry{3, {*extent, *extent, *extent}};
    geometry.local = choose_local_size(geometry, {}, kGpu);
    return broken_limits({geometry}, {}, kGpu).empty();
  }));
}

TEST(Limits, AChosenSizeKeepsTheGridSmallEnough) {
  EXPECT_EQ(choose_local_size({2, {256, 100000, 1}}, {}, kDefaultCudaLimits), (Size3{256, 2, 1}));
}

TEST(Limits, ASuggestedSizeFitsAndNoneIsNearer) {
  EXPECT_TRUE(rc::check([] {
    const auto size = rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint64_t>(1, 200));
    const Size3 wish{*size, *size, 1};
    const auto distance = [&](const Size3& local) {
      return std::fabs(std::log(1.0 * local[0] / wish[0])) + std::fabs(std::log(1.0 * local[1] / wish[1]));
    };
    Geometry geometry{2, {*size, *size, 1}};
    const Size3 nearest = nearest_local_size(geometry, wish, {}, kGpu).value();
    geometry.local = nearest;
    RC_ASSERT(broken_limits({geometry}, {}, kGpu).empty());
    for (std::uint64_t x = 1; x <= geometry.global[0]; ++x) {
      for (std::uint64_t y = 1; y <= geometry.global[1] && x * y <= kGpu.max_group_size; ++y) {
        if (geometry.global[0] % x == 0 && geometry.global[1] % y == 0)
          RC_ASSERT(distance({x, y, 1}) > distance(nearest) - 1e-6);
      }
    }
  }));
}

TEST(Limits, LocalMemoryThatGrowsWithTheGroupSuggestsASmallerOne) {
  EXPECT_THAT(broken_limits({{1, {4096, 1, 1}, Size3{1024, 1, 1}}, 64 << 10}, {}, kGpu),
              ElementsAre(HasSubstr("512 would fit, at 64 bytes for each of its work-items")));
}

}  // namespace
}  // namespace kernscope::core::test
