#include "tests/library/backends.hpp"

namespace kernscope::test {
namespace {

using LibraryStencils = OnEachBackend;
INSTANTIATE_TEST_SUITE_P(On, LibraryStencils, testing::Values("emulator", "opencl", "reference"),
                         [](const auto& which) { return std::string(which.param); });

Stencil row_sums() {
  return Stencil::from_text(R"(rank = 2
    inputs = ["u"]
    boundary = "pad"
    neighbourhoods.row.offsets = [[0, -1], [0, 0], [0, 1]]
    term = [{ over = "row", expr = "u[n]" }])");
}

TEST_P(LibraryStencils, ReturnANewArrayOfEachShape) {
  const Stencil sums = row_sums();
  const Array<float> wide = counting<float>({2, 3});
  const Array<float> once = sums(wide);
  EXPECT_EQ(once.shape(), wide.shape());
  EXPECT_THAT(sums(once).get(), ElementsAre(4, 7, 6, 19, 28, 21));
  EXPECT_THAT(sums(counting<float>({3, 2})).get(), ElementsAre(1, 1, 5, 5, 9, 9));
  EXPECT_THAT(wide.get(), ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST_P(LibraryStencils, ChainStagesAndReportTheirTime) {
  const Stencil twice = Stencil::from_text(R"(rank = 1
    inputs = ["u"]
    tables.gain.length = 1
    neighbourhoods.next.offsets = [1]
    stage = [{ name = "a", term = [{ over = "next", expr = "u[n]" }] },
             { name = "b", term = [{ over = "next", expr = "a[n]" }] }, { init = "b[p] * gain[0]" }])");
  const StencilRun<float> run =
      twice.run({counting<float>({4}), to_device(std::vector{10.0F}, {1}, backend())});
  EXPECT_THAT(run.result.get(), ElementsAre(20, 30, 30, 30));
  EXPECT_EQ(run.events.size(), 2U);
  EXPECT_GT(run.seconds(), 0);
}

TEST(LibraryStencil, IsBuiltOnceForEachShape) {
  const Backend backend("emulator", {.profile = true});
  const Stencil sums = row_sums();
  const auto builds_after = [&](const Shape& shape) {
    std::ignore = sums(zeros<float>(shape, backend)).get();
    return std::ranges::count_if(backend.profile().spans, [](const Profile::Span& span) {
      return span.name.starts_with("build ") && span.name.ends_with(".stencil");
    });
  };
  EXPECT_EQ(builds_after({2, 3}), 1);
  EXPECT_EQ(builds_after({3, 2}), 2);
  EXPECT_EQ(builds_after({2, 3}), 2);
}

TEST(LibraryStencil, RefusesWrongArrays) {
  const Backend backend("emulator");
  const Stencil sum = Stencil::from_text("rank = 1\ninputs = ['a', 'b']\ninit = 'a[p] + b[p]'");
  const Array<float> four = zeros<float>(4, backend);
  EXPECT_REFUSED(ArgumentCountError, sum(four), "takes 2 arrays (a, b)");
  EXPECT_REFUSED(SizeError, sum(four, zeros<float>(5, backend)), "all grids need one shape");
  EXPECT_REFUSED(ArgumentTypeError, sum(zeros<double>(4, backend), zeros<double>(4, backend)),
                 "type is float");
  EXPECT_REFUSED(InputError, Stencil::from_text("rank = 4", "mine"), "mine.stencil:1");
}

}  // namespace
}  // namespace kernscope::test
