#include <fmt/format.h>

#include "model/launch_file/launch_file.hpp"
#include "tests/emulator/debugger/debugged.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

class Expressions : public testing::Test {
 protected:
  Expressions() { debugged.run_to("here"); }

  Debugged debugged{plan_for(R"(typedef enum { kIdle, kBusy = 5 } State;
    typedef struct { short id; float2 at; global const int* from; uchar tags[2]; } Node;
    constant int kPrimes[] = {2, 3, 5};
    kernel void k(global const int* in, global float* out, local int* scratch, float scale) {
      const int limit = 7;
      int8 v = (int8)(0, 10, 20, 30, 40, 50, 60, 70);
      float3 w = (float3)(0.5f, 1, -2);
      float4 half_set;
      half_set.xy = 1;
      State state = kBusy;
      bool flag = true;
      int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
      Node node = {-3, w.xy, in + 12, {200, 'a'}};
      Node* self = &node;
      int* row = grid[1];
      global const int* nothing = 0;
      int unset;
      out[0] = scale + v.s1 + state + flag + *row + self->id + limit + kPrimes[1] + half_set.x;  // here
      out[1] = w.z;  // after
    })",
                             "4,2/2,1/10,0", "in=int[16]:iota out=float[2] scratch=local:8 scale=1.5")};
};

TEST_F(Expressions, ShowValuesInTheirSourceTypes) {
  for (const auto& [expression, text] : std::vector<std::pair<std::string, std::string>>{
           {"node", "{id = -3, at = {0.5, 1}, from = &in[12], tags = {200, 97}}"},
           {"w", "{0.5, 1, -2}"},
           {"half_set", "{1, 1, <never written>, <never written>}"},
           {"grid", "{{1, 2, 3}, {4, 5, 6}}"},
           {"state", "kBusy"},
           {"flag", "true"},
           {"row", "&grid[1][0]"},
           {"nothing", "NULL"},
           {"scratch + 1", "&scratch[1]"},
           {"kPrimes", "{2, 3, 5}"},
           {"unset", "<never written>"},
           {"unset + 1", "<never written>"},
           {"::out", "{<never written>, <never written>}"},
           {"self->from[-2]", "10"},
           {"*in@3", "{0, 1, 2}"},
           {"&in[9] - in", "9"},
           {"(char*)in + 5", "(char*)&in[1] + 1"},
           {"v.s71", "{70, 10}"},
           {"v.hi.odd", "{50, 70}"},
           {"v[3]", "30"},
           {"w.zx * scale", "{-3, 0.75}"},
           {"w > 0", "{-1, -1, 0}"},
           {"(float4)(w, 9)", "{0.5, 1, -2, 9}"},
           {"(uchar)node.id", "253"},
           {"as_uint(1.0f) == 0x3f800000", "1"},
           {"state == kBusy ? sizeof(Node) : 0", "32"},
           {"nothing && *nothing", "0"},
           {"get_global_id(0) + get_num_groups(1)", "12"},
           {"threadIdx.x + blockDim.x", "2"}})
    EXPECT_EQ(debugged.text(expression), text) << expression;
}

TEST_F(Expressions, SayWhatIsWrong) {
  for (const auto& [expression, text] : std::vector<std::pair<std::string, std::string>>{
           {"scal", "did you mean 'scale'"},
           {"in[16]", "in[16] lies outside 'in', which has 16 ints"},
           {"in[unset]", "never written"},
           {"*nothing", "null"},
           {"w.w", "no component 'w'"},
           {"node.idd", "unknown member"},
           {"scale[0]", "cannot be indexed"},
           {"limit / 0", "division by zero"},
           {"scale = 2", "only 'set'"},
           {"(limit", "expected ')'"},
           {"sin(scale)", "cannot be called"},
           {"v + w", "cannot be combined"},
           {std::string(100'000, '(') + "1", "error"},
           {"", "an expression is needed"}})
    EXPECT_THAT(debugged.text(expression), AllOf(testing::StartsWith("error"), HasSubstr(text)))
        << expression.substr(0, 20);
}

TEST_F(Expressions, AWrongAssignmentChangesNothing) {
  const std::string before = debugged.everything();
  for (const auto& [target, value] : std::vector<std::pair<std::string, std::string>>{{"limit", "1"},
                                                                                      {"kPrimes[0]", "1"},
                                                                                      {"in[99]", "1"},
                                                                                      {"scale + 1", "1"},
                                                                                      {"scale", "unset"},
                                                                                      {"node", "3"},
                                                                                      {"w", "half_set.xyz"},
                                                                                      {"scale", "node"}})
    EXPECT_THROW(debugged->assign(target, value), InputError) << target;
  EXPECT_EQ(debugged.everything(), before);
}

TEST_F(Expressions, TheKernelSeesWhatIsSetUntilThatIsUndone) {
  for (const auto& [target, value] :
       std::vector<std::pair<std::string, std::string>>{{"scale", "1000"},
                                                        {"v.s01", "(int2)(0, 200)"},
                                                        {"state", "kIdle"},
                                                        {"flag", "0"},
                                                        {"row", "row + 2"},
                                                        {"self->id", "30"},
                                                        {"w.z", "w.z * 4"},
                                                        {"grid[1]", "grid[0]"}})
    debugged->assign(target, value);
  debugged.go(Motion::Next);
  debugged.go(Motion::Next);
  EXPECT_EQ(debugged.text("::out"), fmt::format("{{{}, -8}}", 1000 + 200 + 0 + 0 + 3 + 30 + 7 + 3 + 1));
  for (int step = 0; step < 3; ++step) debugged.back(Motion::Next);
  debugged.run_to("after");
  EXPECT_EQ(debugged.text("out[0]"), "29.5");
}

TEST(BuffersInExpressions, HaveTheirAxesAndAnyName) {
  Scratch scratch;
  const Debugged debugged(
      read_launch_file(write_launch(scratch, "k", "kernel void k(global int* grid) {\n  grid[5] = -1;\n}", R"(
    buffers.grid = { type = "int", shape = [2, 3], iota = 0 }
    buffers."odd name" = { type = "int", shape = [2], iota = 7 }
    launch = [{ kernel = "k", global = [1], args = ["grid"] }])")));
  debugged.go(Motion::Step);
  EXPECT_EQ(debugged.text("grid[1][grid[1]] + ::grid[4]"), "8");
  EXPECT_EQ(debugged.text(debug::buffer_expression("odd name") + "[1]"), "8");
  EXPECT_THAT(debugged.text("grid[1][1][1]"), HasSubstr("cannot be indexed"));
  debugged.go(Motion::Continue);
  EXPECT_EQ(debugged->history("grid[1][2]").writes.at(0).value, "-1");
}

class ExpressionWriter {
 public:
  explicit ExpressionWriter(std::uint64_t seed) : seed_(seed) {}

  std::string integer(int depth) {
    if (depth == 0) return one_of({"c", "uc", "s", "i", "u", "l", "ul", "3", "7u", "0x80000000", "'a'"});
    const std::string left = integer(depth - 1);
    const std::string right = integer(depth - 1);
    switch (below(9)) {
      case 0: return fmt::format("({})({})", one_of({"char", "ushort", "int", "uint", "long"}), left);
      case 1: return fmt::format("{}({})", one_of({"-", "~", "!"}), left);
      case 2: return fmt::format("(({}) {} (({}) & 7))", left, one_of({"<<", ">>"}), right);
      case 3: return fmt::format("({}) {} ((({}) & 63) + 1)", left, one_of({"/", "%"}), right);
      case 4: return fmt::format("(f * 3 {} ({}) ? {} : 2)", one_of({"<", ">="}), left, right);
      case 5: return fmt::format("(({}) {} ({}))", left, one_of({"<", "==", ">="}), right);
      default:
        return fmt::format("{} {} {}", left, one_of({"+", "-", "*", "&", "|", "^", "&&", "||"}), right);
    }
  }

 private:
  std::uint64_t below(std::uint64_t limit) { return split_mix(seed_, draws_++) % limit; }
  std::string one_of(const std::vector<std::string>& options) { return options[below(options.size())]; }

  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
};

TEST(RandomExpressions, MeanWhatTheyMeanToTheCompiler) {
  constexpr int kCount = 150;
  std::vector<std::string> expressions;
  std::string source =
      "kernel void k(global long* out, char c, uchar uc, short s, int i, uint u, long l, ulong ul, float f) "
      "{\n";
  for (int index = 0; index < kCount; ++index) {
    expressions.push_back(ExpressionWriter(index).integer(1 + index % 3));
    source += fmt::format("out[{}] = {};\n", index, expressions.back());
  }
  const LaunchPlan plan = plan_for(
      source + "}", "1",
      fmt::format("out=long[{}] c=-5 uc=200 s=-300 i=-7000 u=4000000000 l=-50000 ul=9 f=2.5", kCount), "-w");

  const std::vector<std::int64_t> compiled = run_plan(plan).values<std::int64_t>("out");
  const Debugged debugged(plan);
  debugged.go(Motion::Step);
  for (int index = 0; index < kCount; ++index)
    EXPECT_EQ(debugged.text("(long)(" + expressions[index] + ')'), std::to_string(compiled[index]))
        << expressions[index];
}

}  // namespace
}  // namespace kernscope::core::test
