// Variables that are filled in before they are read have no shadow, and copies of them need no bits in their
// buffers. Each faulty twin is the nearest case in which that does not hold.

#include "tests/support/twins.hpp"

namespace kernscope::core::test {
namespace {

const std::string kPair = "typedef struct { int a, b; } Pair;\n";

void expect_pair_twins(const std::string& body) {
  SCOPED_TRACE(body);
  expect_twins(kPair + "kernel void k(global int* out, global int* unset, int n) {\n" + body + "\n}", "1",
               "out=int[4]:fill=0 unset=int[4] n=2");
}

TEST(FilledFirst, NeedsEveryByteOnEveryPath) {
  expect_pair_twins("Pair p; p.a = 1; MEND(p.b = 2;)\n out[0] = p.a + p.b; // finding: uninitialized");
  expect_pair_twins(
      "Pair p; p.a = 1; if (EITHER(n > 2, 1)) p.b = 2;\n out[0] = p.b + 1; // finding: uninitialized");
  expect_pair_twins(
      "int v[3]; v[0] = v[1] = 1; MEND(v[2] = 1;)\n out[0] = v[n] + 1; // finding: uninitialized");
  expect_pair_twins("Pair p; MEND(p.a = p.b = 1;) p = p;\n out[0] = p.b + 1; // finding: uninitialized");
  expect_pair_twins(
      "int4 v[1]; v[0].xyz = 1; MEND(v[0].w = 1;)\n out[0] = v[n - 2].w + 1; // finding: uninitialized");
}

TEST(FilledFirst, BeginsAgainWithEachLife) {
  expect_pair_twins(R"(for (int i = 0; i < n; ++i) {
      Pair p;
      if (EITHER(i == 0, 1)) p.a = 1;
      out[i] = p.a + 1; // finding: uninitialized
    })");
}

TEST(FilledFirst, EndsWithAStoreOfNeverWrittenBits) {
  expect_pair_twins(R"(Pair p = {1, 2}, q = {3, 4};
      for (int i = 0; i < n; ++i) {
        out[i] = q.b + 1; // finding: uninitialized
        q = p;
        q.b = EITHER(unset[0], 1);
      })");
  expect_pair_twins(R"(Pair p = {1, 2}, q = {3, 4}, r = {5, 6};
      p = *(global Pair*)EITHER(unset, out);
      q = p;
      r = q;
      out[0] = r.a + 1; // finding: uninitialized)");
  expect_pair_twins(R"(int p[2] = {1, 2}, q[2] = {3, 4};
      (n == 2 ? p : q)[1] = EITHER(unset[0], 1);
      out[0] = p[1] + 1; // finding: uninitialized)");
}

TEST(FilledFirst, VariablesBeyondTheStacksRoomAreCheckedAlike) {
  std::string calls;
  for (int call = 0; call < 300; ++call) calls += "sum = next(sum, " + std::to_string(call) + ");";
  const KernelRun run = expect_twins(kPair + R"(
      Pair next(Pair p, int call) { Pair q; q.a = p.b; if (EITHER(call != 299, 1)) q.b = p.a + 1; return q; }
      kernel void k(global int* out) { Pair kept = {5, 6}, sum = {0, 0};)" +
                                         calls + R"(
        out[0] = sum.a + kept.a;
        out[1] = sum.b + kept.b; // finding: uninitialized
      })",
                                     "1", "out=int[2]");
  EXPECT_EQ(run.values<int>("out")[0], 155);
}

TEST(FilledFirst, ACopyIntoABufferStillCarriesWhatItLacks) {
  for (const char* contents : {"", ", fill = 0"}) {
    for (const bool is_whole : {false, true}) {
      const KernelRun run = run_file(kPair + "kernel void make(global int* x) { Pair p; p.a = 1;" +
                                         (is_whole ? "p.b = 2;" : "") +
                                         "((global Pair*)x)[get_global_id(0)] = p; }\n"
                                         "kernel void use(global int* x, global int* y) { "
                                         "y[get_global_id(0)] = x[get_global_id(0)] + 1; }",
                                     std::string(R"(buffers = { x = { type = "int", shape = 64)") + contents +
                                         R"( }, y = { type = "int", shape = 64 } }
              launch = [{ kernel = "make", global = [32], args = ["x"] },
                        { kernel = "use", global = [64], args = ["x", "y"] }])");
      EXPECT_EQ(run.findings().size(), is_whole ? 0U : 1U) << run.text();
      if (!is_whole) EXPECT_EQ(run.finding().count, 32U);
    }
  }
}

}  // namespace
}  // namespace kernscope::core::test
