#include "model/limits.hpp"

#include <rapidcheck.h>

#include "tests/support/kernel_run.hpp"

namespace kernscope::test {
namespace {

constexpr DeviceLimits kGpu{
    .max_group_size = 1024, .max_local_size = {1024, 1024, 64}, .local_bytes = 48 << 10};

TEST(Limits, EachFaultIsNamedWithASizeThatFits) {
  const auto broken = [](Size3 global, Size3 local) {
    return broken_limits({3, global, local}, {}, 0, kGpu);
  };
  EXPECT_THAT(broken({1000, 1, 1}, {64, 1, 1}),
              ElementsAre(AllOf(HasSubstr("does not divide"), HasSubstr("50x1x1 would fit"))));
  EXPECT_THAT(broken({64, 64, 1}, {64, 32, 1}),
              ElementsAre(AllOf(HasSubstr("2048 work-items"), HasSubstr("64x16x1 would fit"))));
  EXPECT_THAT(broken({1, 1, 128}, {1, 1, 128}), ElementsAre(HasSubstr("64 on axis 2")));
  EXPECT_THAT(broken({8, 1, 1}, {0, 1, 1}), ElementsAre(HasSubstr("no work-items")));
  EXPECT_THAT(broken({0, 1, 1}, {1, 1, 1}), ElementsAre(HasSubstr("global size")));
  EXPECT_THAT(broken_limits({}, {.local_bytes = 40 << 10}, 9 << 10, kGpu),
              ElementsAre(HasSubstr("50176 bytes of local memory")));
}

TEST(Limits, AChosenSizeAlwaysFits) {
  EXPECT_TRUE(rc::check([] {
    const auto extent = rc::gen::inRange<std::uint64_t>(1, 5000);
    Geometry geometry{3, {*extent, *extent, *extent}};
    geometry.local = choose_local_size(geometry, {}, kGpu);
    return broken_limits(geometry, {}, 0, kGpu).empty();
  }));
}

}  // namespace
}  // namespace kernscope::test
