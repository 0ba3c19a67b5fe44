#include "tests/model/languages/stencil/stencil_run.hpp"

namespace kernscope::core::test {
namespace {

using testing::StartsWith;

struct Mistake {
  std::string text;
  int line = 0;
  std::string cause;
};

void expect_refused(const std::string& text, const std::string& launch_file, const Mistake& mistake) {
  EXPECT_THAT(input_error_of([&] { run_stencil(text, launch_file, "reference"); }),
              AllOf(StartsWith(fmt::format("{}:", mistake.line)), HasSubstr(mistake.cause)))
      << mistake.text;
}

TEST(StencilErrors, NameTheLineAndCauseInAStencil) {
  const auto near = [](const std::string& table) {
    return "init = '0'\nneighbourhoods.a = { " + table + " }";
  };
  for (const Mistake& mistake : std::vector<Mistake>{
           {"", 1, "computes nothing"},
           {"format = 2", 3, "format"},
           {"boundry = 'zero'", 3, "did you mean 'boundary'"},
           {"boundary = 'mirror'", 3, "unknown boundary 'mirror'"},
           {"type = 'int'", 3, "f32 or f64"},
           {"stride = [1, 0]\ninit = '0'", 3, "whole numbers from 1"},
           {near("offsets = [[0, 1], [1, 2, 3]]"), 4, "has 3 numbers here, but the stencil's rank is 2"},
           {near("moore = 1, weights = [1]"), 4, "9 offsets, but 1 weight"},
           {near("moore = 30000"), 4, "more than 65536 offsets"},
           {near("matrix = [[1, 2], [3]]"), 4, "has length 1, but the first has 2"},
           {near("matrix = [1, 2]"), 4, "2 deep in brackets"},
           {near("centre = true"), 4, "needs one of"},
           {"[[term]]\nover = 'box'\nexpr = '1'", 4, "unknown neighbourhood 'box'"},
           {"[term]\nover = 'box'", 3, "double brackets"},
           {"init = 'u[n]'", 3, "only a [[term]] has one"},
           {"init = 'v[p]'", 3, "unknown name 'v'"},
           {"init = 'u[p] +'", 3, "at the end"},
           {"init = 'u[p] % 2'", 3, "expected an operator before '% 2'"},
           {"init = 'min(1)'", 3, "takes 2 arguments, not 1"},
           {"init = '1e60'", 3, "too large for f32"},
           {"init = '" + std::string(5000, '(') + "'", 3, "nests more than"},
           {"tables.t.values = [1]\ninit = 't[u[p]]'", 4, "write t[int(...)]"},
           {"tables.t = { values = [1], length = 2 }", 3, "has length 2, but 1 value"},
           {"constants.u = 1", 3, "'u' names two things"},
           {"constants.dist = 1", 3, "already has a meaning"},
           {"init = '1'\n[[stage]]\ninit = '2'", 3, "belongs in a [[stage]]"}}) {
    expect_refused("rank = 2\ninputs = ['u']\n" + mistake.text, launch_on({4, 4}, "fill = 1"), mistake);
  }
}

TEST(StencilErrors, NameTheLineAndCauseInALaunch) {
  const std::string buffers = R"(buffers.u = { type = 'float', shape = [4, 4], fill = 1 }
    buffers.out = { type = 'float', shape = [4, 4] }
    buffers.long = { type = 'float', shape = [2, 8] }
    buffers.flat = { type = 'float', shape = 16, fill = 1 }
    buffers.whole = { type = 'int', shape = [4, 4] }
    [[launch]]
  )";
  for (const Mistake& mistake :
       std::vector<Mistake>{{"args = ['u', 'long']", 9, "all grids need one shape"},
                            {"args = ['flat', 'flat']", 9, "the stencil's rank is 2"},
                            {"args = ['u', 'whole']", 9, "the stencil's type is float"},
                            {"args = ['u', 'u']", 9, "is also the result"},
                            {"args = ['u', 1.0]", 9, "needs a buffer"},
                            {"args = { u = 'u' }", 9, "'out' is not bound"},
                            {"args = { u = 'u', result = 'out' }", 9, "unknown argument 'result'"},
                            {"args = ['u', 'out']\nglobal = [4, 4]", 10, "global"}}) {
    expect_refused(
        "rank = 2\ninputs = ['u']\nneighbourhoods.a.moore = 1\nterm = [{ over = 'a', expr = 'u[n]' }]",
        buffers + mistake.text, mistake);
  }
}

TEST(StencilErrors, TheReferenceRefusesOtherLanguages) {
  EXPECT_THAT(input_error_of([] { run_kernel("kernel void k() {}", "1", "", {.backend = "reference"}); }),
              HasSubstr("evaluates stencils only"));
}

}  // namespace
}  // namespace kernscope::core::test
