// Results that are worked out by hand, so that the reference is not the only witness.

#include <cmath>
#include <numbers>

#include "model/support/files.hpp"
#include "tests/model/languages/stencil/stencil_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

class StencilValues : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "opencl") SKIP_WITHOUT_OPENCL();
  }

  static KernelRun run(const std::string& text, const std::string& launch_file) {
    KernelRun result = run_stencil(text, launch_file, GetParam());
    EXPECT_EQ(result.text(), "");
    return result;
  }

  static std::vector<float> result(const std::string& text, const Shape& shape, const std::string& contents) {
    return run(fmt::format("rank = {}\ninputs = ['u']\n{}", shape.size(), text), launch_on(shape, contents))
        .values<float>("out");
  }

  /// Of 1, 2, 3, 4, 5.
  static std::vector<float> row(const std::string& text) { return result(text, {5}, "iota = 1"); }

  static std::string sum_over(const std::string& neighbourhood, const std::string& expression = "w * u[n]") {
    return fmt::format("neighbourhoods.near = {{ {} }}\n[[term]]\nover = 'near'\nexpr = '{}'\n",
                       neighbourhood, expression);
  }
};

INSTANTIATE_TEST_SUITE_P(On, StencilValues, testing::Values("reference", "emulator", "opencl"),
                         [](const auto& which) { return which.param; });

TEST_P(StencilValues, OfTheClassicStencilsOnOnes) {
  const auto on_ones = [](const std::string& text, const Shape& shape) {
    return result(text, shape, "fill = 1");
  };
  EXPECT_THAT(
      on_ones(sum_over("offsets = [[0, -1], [0, 1], [-1, 0], [1, 0]], weights = [2, 4, 8, 16]"), {9, 20}),
      Each(30));
  EXPECT_THAT(on_ones("init = '1'\n" +
                          sum_over("offsets = [[0, -1], [-1, 0], [0, 1], [1, 0]], weights = [2, 4, 8, 16]"),
                      {9, 20}),
              Each(31));
  EXPECT_THAT(on_ones("init = '-4 * u[p]'\n" + sum_over("von_neumann = 1, centre = false"), {5, 6, 7}),
              Each(2));
  EXPECT_THAT(on_ones("tables.t = { values = [1, 0.5, 0.25, 0.125] }\n" +
                          sum_over("moore = 1", "t[manhattan] * u[n]"),
                      {5, 6, 7}),
              Each(8));
  EXPECT_THAT(run(read_text(project_file("samples/stencils/heat.stencil")), launch_on({3, 6, 7}, "fill = 1"))
                  .values<float>("out"),
              Each(1));
  EXPECT_THAT(
      on_ones("boundary = 'copy'\n" + sum_over("matrix = [[1, 2, 0], [0, 4, 5], [7, 0, 0]], flip = true"),
              {3, 4}),
      ElementsAre(1, 1, 1, 1, 1, 19, 19, 1, 1, 1, 1, 1));
}

TEST_P(StencilValues, AtEachKindOfBoundary) {
  const std::string sides = sum_over("offsets = [-1, 1], weights = [10, 1]");
  EXPECT_THAT(row(sides), ElementsAre(12, 13, 24, 35, 45));
  EXPECT_THAT(row("boundary = 'zero'\n" + sides), ElementsAre(0, 13, 24, 35, 0));
  EXPECT_THAT(row("boundary = 'copy'\n" + sides), ElementsAre(1, 13, 24, 35, 5));
  EXPECT_THAT(row("boundary = 'wrap'\n" + sides), ElementsAre(52, 13, 24, 35, 41));
  EXPECT_THAT(row("boundary = 'pad'\npad_value = 7\n" + sides), ElementsAre(72, 13, 24, 35, 47));
}

TEST_P(StencilValues, WithANeighbourhoodWiderThanTheGrid) {
  const std::string far = sum_over("offsets = [-12]");
  EXPECT_THAT(row(far), Each(1));
  EXPECT_THAT(row("boundary = 'wrap'\n" + far), ElementsAre(4, 5, 1, 2, 3));
  EXPECT_THAT(row("boundary = 'zero'\n" + far), Each(0));
  EXPECT_THAT(row("boundary = 'copy'\n" + far), ElementsAre(1, 2, 3, 4, 5));
}

TEST_P(StencilValues, WithOffsetsInTheOrderOfTheArraysAxes) {
  EXPECT_THAT(result(sum_over("offsets = [[1, 0]]"), {2, 3}, "iota = 0"), ElementsAre(3, 4, 5, 3, 4, 5));
  EXPECT_THAT(result(sum_over("offsets = [[0, 1, 0]]"), {2, 2, 2}, "iota = 0"),
              ElementsAre(2, 3, 2, 3, 6, 7, 6, 7));
}

TEST_P(StencilValues, OfMatricesAndStrides) {
  const std::string wrap = "boundary = 'wrap'\n";
  EXPECT_THAT(row(wrap + sum_over("matrix = [0, 0, 1]")), ElementsAre(2, 3, 4, 5, 1));
  EXPECT_THAT(row(wrap + sum_over("matrix = [0, 0, 1], flip = true")), ElementsAre(5, 1, 2, 3, 4));
  EXPECT_THAT(row(wrap + sum_over("matrix = [0, 0, 1], centre = [0]")), ElementsAre(3, 4, 5, 1, 2));
  EXPECT_THAT(row("stride = [2]\n" + sum_over("offsets = [0, 0]")), ElementsAre(2, 0, 6, 0, 10));
}

TEST_P(StencilValues, MeasureDistancesBeforeClamping) {
  EXPECT_THAT(result(sum_over("offsets = [[3, -4]]", "dist * 1000 + manhattan * 100 + o0 * 10 + o1"), {2, 2},
                     "fill = 0"),
              Each(5726));
}

TEST_P(StencilValues, OfEachOperation) {
  const auto of = [](const std::string& expression) {
    return row("constants = { k = 3 }\ninit = '" + expression + "'");
  };
  EXPECT_THAT(of("10 - (u[p] - k) - 1 - -2 * 2"), ElementsAre(15, 14, 13, 12, 11));
  EXPECT_THAT(of("1 / 2 + int(1.75 - u[p]) + min(u[p], 2) * max(u[p], 4)"),
              ElementsAre(4.5, 8.5, 7.5, 6.5, 7.5));
  EXPECT_THAT(of("sqrt(abs(-16)) * exp(0)"), Each(4));
}

TEST_P(StencilValues, OfTheBilateralFilter) {
  const std::vector<float> got = result(
      "tables.near = { gaussian = 3.0, length = 2 }\ntables.alike = { gaussian = 70.0, length = 256 }\n"
      "neighbourhoods.box = { moore = 1 }\n[[term]]\nover = 'box'\n"
      "expr = 'u[n] * near[int(dist)] * alike[abs(int(u[p] - u[n]))]'",
      {3}, "values = [10, 50, 200]");
  const auto bell = [](double k, double s) {
    return std::exp(-k * k / (2 * s * s)) / (s * std::sqrt(2 * std::numbers::pi));
  };
  EXPECT_NEAR(
      got[1],
      10 * bell(1, 3) * bell(40, 70) + 50 * bell(0, 3) * bell(0, 70) + 200 * bell(1, 3) * bell(150, 70),
      1e-7);
}

TEST_P(StencilValues, ReadEachInputAndPassedTable) {
  const KernelRun done =
      run("rank = 1\ninputs = ['a', 'b']\ntables.t = { length = 2 }\n" +
              sum_over("offsets = [1]", "a[n] - b[n] * t[1]"),
          "buffers.a = { type = 'float', shape = 3, iota = 1 }\nbuffers.b = { type = 'float', shape = 3, "
          "iota = 5 }\n"
          "buffers.t = { type = 'float', shape = 2, iota = 9 }\nbuffers.out = { type = 'float', shape = 3 }\n"
          "[[launch]]\nargs = { a = 'a', b = 'b', t = 't', out = 'out' }");
  EXPECT_THAT(done.values<float>("out"), ElementsAre(-58, -67, -67));
}

TEST_P(StencilValues, AllowNamesThatOpenCLReserves) {
  const KernelRun done =
      run("rank = 1\nname = 'kernel'\ninputs = ['float', 'p0']\ntables.local = { values = [2] }\n" +
              sum_over("offsets = [1]", "float[n] * local[0] + p0[n]"),
          "buffers.u = { type = 'float', shape = 2, iota = 1 }\nbuffers.out = { type = 'float', shape = 2 }\n"
          "[[launch]]\nargs = ['u', 'u', 'out']");
  EXPECT_THAT(done.values<float>("out"), Each(6));
}

TEST_P(StencilValues, FuseAStageOnlyIfItReadsAtThePoint) {
  const auto chain = [](const std::string& place) {
    return run(fmt::format(R"(rank = 1
      inputs = ['u']
      neighbourhoods.next = {{ offsets = [1] }}
      [[stage]]
      name = 'shifted'
      term = [{{ over = 'next', expr = 'u[n]' }}]
      [[stage]]
      term = [{{ over = 'next', expr = '10 * shifted[{}] + u[p]' }}])",
                           place),
               launch_on({4}, "iota = 1"));
  };
  const KernelRun fused = chain("p");
  EXPECT_EQ(fused.report.launches.size(), 1U);
  EXPECT_THAT(fused.values<float>("out"), ElementsAre(21, 32, 43, 44));
  const KernelRun apart = chain("n");
  EXPECT_EQ(apart.report.launches.size(), 2U);
  EXPECT_THAT(apart.values<float>("shifted"), ElementsAre(2, 3, 4, 4));
  EXPECT_THAT(apart.values<float>("out"), ElementsAre(31, 42, 43, 44));
}

TEST(StencilTables, ReportAnIndexOutOfRangeAtItsExpression) {
  for (const char* backend : {"reference", "emulator"}) {
    for (const char* index : {"int(u[p])", "int(2 - u[p])"}) {
      const std::string text =
          fmt::format("rank = 1\ninputs = ['u']\ntables.t.values = [1, 2, 3]\ninit = 't[{}]'", index);
      EXPECT_THAT(run_stencil(text, launch_on({4}, "iota = 0"), backend).findings(),
                  ElementsAre("out-of-bounds at 4"))
          << backend << index;
    }
  }
}

}  // namespace
}  // namespace kernscope::core::test
