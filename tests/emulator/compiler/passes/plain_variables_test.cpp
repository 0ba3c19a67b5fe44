// A kernel whose operations are counted keeps all its variables, so it says what each random kernel must
// compute and report. KERNSCOPE_FIRST_SEED picks others.

#include <fmt/format.h>

#include <random>

#include "tests/support/first_seed.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

constexpr const char* kHelpers = R"(
typedef struct { float x; int y; } Inner;
typedef struct { Inner in; char c; double d; } Outer;
typedef union { Inner in; long bits; } Either;
Inner inner(float x, int y) { Inner r; r.x = x; r.y = y; return r; }
Inner half_of(int y) { Inner r; r.y = y; return r; }
Inner larger(Inner a, Inner b) { if (a.y > b.y) return a; return b; }
Inner second(Inner a, Inner b) { return b; }
Outer outer(Inner in, char c) { Outer r = {0}; r.in = in; r.c = c; return r; }
void swap(Inner* a, Inner* b) { Inner t = *a; *a = *b; *b = t; }
void bump(Inner* a, int by) { if (by & 1) a->y += by; else a->x = by; }
)";

class Writer {
 public:
  explicit Writer(std::uint64_t seed) : random_(seed), is_faulty_(seed % 3 != 0) {}

  std::string kernel() {
    return fmt::format(
        "{}kernel void k(global int* out, global Outer* kept) {{\n"
        "const int id = get_global_id(0);\n"
        "Inner a = inner(1, id), b = {{2, 3}}, c{}, two[2] = {{a, b}};\n"
        "Outer p = outer(a, 4), q; q.in = b; q.c = 5; q.d = 6;\n"
        "Either e; e.in = a;\n{}"
        "out[id] = a.y + 3 * b.y + 5 * (int)a.x + 7 * p.in.y + q.c + two[1].y + e.in.y;\n}}",
        kHelpers, is_faulty_ ? "" : " = b", statements(2, 9));
  }

 private:
  std::string one_of(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }
  std::string place() { return one_of({"a", "b", "c", "p.in", "q.in", "two[0]", "two[1]", "e.in"}); }
  std::string number() { return one_of({"id", "7", "id / 2", place() + ".y"}); }

  std::string value() {
    const std::string first = place();
    const std::string other = place();
    return one_of({first, fmt::format("inner({}.x, {})", first, number()),
                   fmt::format("larger({}, {})", first, other), fmt::format("second({}, {})", first, other),
                   fmt::format("outer({}, 1).in", first)});
  }

  std::string fault() {
    const std::string target = place();
    return one_of({target + " = half_of(id);", "{ Inner fresh; if (id & 2) fresh = a; b = fresh; }",
                   "{ Inner* gone; { Inner brief = a; gone = &brief; } b.y += gone->y; }",
                   "a.y += ((int*)&" + target + ")[40];", "a.y += 9 / inner(1, 0).y;", "kept[id].c = c.y;"});
  }

  std::string statement(int depth) {
    const std::string target = place();
    switch (random_() % (depth == 0 ? 8 : 11)) {
      case 0: return fmt::format("swap(&{}, &{});", target, place());
      case 1: return fmt::format("bump(&{}, {});", target, number());
      case 2: return fmt::format("{}.y = {};", target, number());
      case 3: return one_of({"p = q;", "q = p;", "kept[id] = p;", "p = kept[id];", "e.bits += 1;"});
      case 4: return fmt::format("{{ Inner t = {}; t.y += 1; {} = t; }}", value(), target);
      case 5: return is_faulty_ ? fault() : "q.d += 1;";
      case 8:
      case 9: {
        const std::string otherwise = statements(depth - 1, 1);
        return fmt::format("if ({}) {{\n{}}} else {{\n{}}}", one_of({"id & 1", "id > 2"}),
                           statements(depth - 1, 2), otherwise);
      }
      case 10: return fmt::format("for (int i = 0; i < id % 3; ++i) {{\n{}}}", statements(depth - 1, 2));
      default: return fmt::format("{} = {};", target, value());
    }
  }

  std::string statements(int depth, int count) {
    std::string text;
    while (count-- > 0) text += statement(depth) + '\n';
    return text;
  }

  std::mt19937_64 random_;
  bool is_faulty_;
};

class RandomStructs : public testing::TestWithParam<int> {};

TEST_P(RandomStructs, GiveTheSameInRegistersAsInMemory) {
  const std::string source = Writer(GetParam() + first_seed()).kernel();
  const LaunchPlan plan = plan_for(source, "8/8", "out=int[8] kept=long[24]:fill=1");
  const KernelRun expected = run_plan(plan, {.backend_options = {.counts_operations = true}});
  const KernelRun actual = run_plan(plan);
  EXPECT_EQ(actual.findings(), expected.findings());
  EXPECT_EQ(actual.values<int>("out"), expected.values<int>("out"));
  EXPECT_EQ(actual.values<std::int64_t>("kept"), expected.values<std::int64_t>("kept"));
  if (HasFailure()) ADD_FAILURE() << source;
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomStructs, testing::Range(0, 24));

TEST(PlainVariables, LeaveTheCallAsThePlaceWhereAnArgumentIsRead) {
  const Finding finding = run_kernel(R"(typedef struct { int x, y, z; } Triple;
      int twice(Triple t) {
        return 2 * t.y;
      }
      kernel void k(global int* out) { Triple unset; unset.x = 1;
        out[0] = twice(unset);
      })",
                                     "1", "out=int[1]")
                              .finding();
  EXPECT_THAT(finding.message, HasSubstr("comes from unset (4 bytes at offset 4)"));
  EXPECT_THAT(finding.related,
              Contains(testing::Field(&Note::where, testing::Field(&SourceLocation::line, 6))));
  EXPECT_THAT(finding.related,
              Each(testing::Field(&Note::where, testing::Field(&SourceLocation::line, Not(3)))));
}

TEST(PlainVariables, AreGoneBeforeTheChecks) {
  Scratch scratch;
  const std::string source = scratch.write("k.cl", kHelpers + std::string(R"(
      kernel void k(global int* out) {
        Inner a = inner(1, out[0]), b = larger(a, inner(2, 3));
        for (int i = 0; i < out[0]; ++i) swap(&a, &b), bump(&a, i);
        out[0] = outer(a, 1).in.y;
      })"));
  const ProcessResult result =
      kernscope({"run", source, "--global=1", "--arg=out=int[1]:fill=2"},
                {{"KERNSCOPE_CACHE_DIR=", "KERNSCOPE_PASSES=dump=promote_variables"}});
  EXPECT_THAT(result.err, AllOf(HasSubstr("after promote_variables"), Not(HasSubstr("@kernscope.declare"))));
}

}  // namespace
}  // namespace kernscope::core::test
