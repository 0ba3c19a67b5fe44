// Kernels that would crash or hang a naive emulator.

#include <fmt/format.h>

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

TEST(Robustness, LargePrivateArraysRunAndHugeOnesAreALimit) {
  const auto with_array = [](const std::string& size, const std::string& range, const std::string& between) {
    return run_kernel(fmt::format("kernel void k(global int* out, int i) {{\n int big[{0}];\n big[{0} - i] = "
                                  "get_global_id(0); {1}\n"
                                  " out[get_global_id(0)] = big[{0} - 1]; }}",
                                  size, between),
                      range, "out=int[4] i=1");
  };
  EXPECT_THAT(with_array("4000000", "4/2", "barrier(CLK_LOCAL_MEM_FENCE);").values<int>("out"),
              ElementsAre(0, 1, 2, 3));
  const KernelRun huge = with_array("1L << 40", "4/2", "");
  EXPECT_THAT(huge.findings(), ElementsAre("limit at 2"));
  EXPECT_THAT(huge.finding().message, HasSubstr("'big'"));
  EXPECT_THAT(with_array("4000000", "4096/4096", "barrier(CLK_LOCAL_MEM_FENCE);").finding().message,
              HasSubstr("smaller local size"));
}

TEST(Robustness, HugeLocalMemoryIsALimit) {
  EXPECT_THAT(
      run_kernel("kernel void k() { local int big[1 << 30]; big[0] = 1; }", "1", "").finding().message,
      HasSubstr("local memory"));
  EXPECT_THAT(run_kernel("kernel void k(local int* l) {}", "1", "l=local:2000000").finding().message,
              HasSubstr("local memory"));
}

TEST(Robustness, ExponentialInliningIsALimit) {
  std::string source = "int f0(int x) { return x + 1; }\n";
  for (int i = 1; i < 40; ++i)
    source += fmt::format("int f{0}(int x) {{ return f{1}(f{1}(x)); }}\n", i, i - 1);
  EXPECT_THAT(
      run_kernel(source + "kernel void k(global int* x) { *x = f39(0); }", "1", "x=int[1]").finding().message,
      HasSubstr("inlined"));
}

TEST(Robustness, DeepExpressionsCompile) {
  std::string sum = "n";
  for (int i = 0; i < 10000; ++i) sum += "+n";
  EXPECT_THAT(run_kernel("kernel void k(global int* x, int n) { *x = " + sum + "; }", "1", "x=int[1] n=1")
                  .values<int>("x"),
              ElementsAre(10001));
}

TEST(Robustness, BrokenPromisesDoNotRemoveChecks) {
  EXPECT_TRUE(
      as_marked(run_kernel(R"(kernel void k(global int* restrict x, int big, float nan) {
      __builtin_assume(big < 4);
      x[big] = 1; // finding: out-of-bounds
      x[big + big > 0 ? 0 : big] = 1; // finding: out-of-bounds
      x[(int)(big * 1e30f)] = 1; // finding: out-of-bounds
      x[nan != nan ? 9 : 0] = 1; // finding: out-of-bounds
      x[__builtin_clz(big - big)] = 1; // finding: out-of-bounds
    })",
                           "1", "x=int[4] big=2147483647 nan=nan", {.options = "-cl-fast-relaxed-math -w"})));
}

TEST(Robustness, ForgedPointersStayInsideTheEmulator) {
  const KernelRun run = run_kernel(R"(kernel void k(global long* x) {
      long own[4] = {1, 2, 3, 4};
      for (ulong id = 0; id < 64; ++id) {
        ulong start = ((id / 2 + (id % 2 << 20)) << 40) + (1UL << 39);
        for (long offset = -64; offset < 64; offset += 8)
          *(global long*)(start + offset) = -1; // finding: out-of-bounds, invalid-pointer, access-violation
      }
      x[0] = own[x[1] & 3];
    })",
                                   "1", "x=long[2]:fill=0");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<std::int64_t>("x"), ElementsAre(4, -1));
}

TEST(Robustness, EndlessPrintingIsCut) {
  const KernelRun run =
      run_kernel(R"(kernel void k() { for (int i = 0; i < 100000; ++i) printf("%999d", i); })", "1", "");
  EXPECT_EQ(run.finding().severity, Severity::Warning);
  EXPECT_LT(run.report.launches.at(0).output.size(), 17U << 20);
}

}  // namespace
}  // namespace kernscope::core::test
