#include <fmt/format.h>

#include "model/support/files.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

class Tiers : public testing::Test {
 protected:
  /// The findings and the bytes of `out`. Each run finds the code that those before it have made.
  std::pair<Json, std::string> run(const std::string& file, const std::string& lanes, int status) {
    const Json report = report_of({"run", file, "--lanes", lanes, "--out", scratch.path("out")}, status,
                                  {{"KERNSCOPE_CACHE_DIR=" + scratch.path("cache")}});
    return {report["findings"], read_bytes(scratch.path("out/out.npy"))};
  }

  std::string launch_of(const std::string& body) {
    return write_launch(scratch, "k",
                        "kernel void k(global float* out, global const float* in, global float* unset) {\n"
                        "local float tile[64];\nconst int i = get_global_id(0), own = get_local_id(0);\n" +
                            body + "\n}",
                        R"([buffers]
      out = { type = "float", shape = 1048576, fill = 0 }
      in = { type = "float", shape = 1048576, random = { seed = 1, low = -1, high = 1 } }
      unset = { type = "float", shape = 16 }
      [[launch]]
      kernel = "k"
      global = [1048576]
      local = [64]
      args = ["out", "in", "unset"])");
  }

  /// The passes that a run goes through, in their order.
  std::string passes_of(std::vector<std::string> arguments) {
    const ProcessResult result = kernscope(
        std::move(arguments), {{"KERNSCOPE_CACHE_DIR=" + scratch.path("cache"), "KERNSCOPE_PASSES=time"}});
    EXPECT_EQ(result.status, 0) << result.out;
    return result.err;
  }

  Scratch scratch;
};

TEST_F(Tiers, GiveTheSameResultsAndFindingsWheneverTheyChangeOver) {
  const std::string file = launch_of(R"(
      tile[own] = sin(in[i]) * in[i + 3] + 0.1f;
      barrier(CLK_LOCAL_MEM_FENCE);
      float sum = i % 100000 == 7 ? unset[1] : 0;
      for (int k = 0; k < own % 7; ++k) sum += tile[(own + k) % 64] / (1 + i / (i % 70001));
      out[i] = sum;)");
  const auto cold = run(file, "auto", 1);
  EXPECT_EQ(cold.first.size(), 3U) << cold.first;
  for (const char* lanes : {"auto", "auto", "1", "8"}) {
    const auto again = run(file, lanes, 1);
    EXPECT_EQ(again.first, cold.first) << lanes;
    EXPECT_TRUE(again.second == cold.second) << lanes;
  }
}

TEST_F(Tiers, GiveARaceTheSameOutcomeColdAndWarm) {
  const std::string file = launch_of(R"(
      tile[own] = in[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      tile[own] += tile[(own + 63) % 64];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = tile[own];)");
  const auto cold = run(file, "auto", 1);
  EXPECT_EQ(cold.first[0]["kind"], "data-race");
  EXPECT_TRUE(run(file, "auto", 1) == cold);
}

TEST_F(Tiers, CompileARegionWhenItIsFirstReached) {
  std::string unreached;
  for (int line = 0; line < 400; ++line) unreached += fmt::format("out[i] += in[i * {}];\n", line);
  const std::string source = scratch.write(
      "k.cl",
      "kernel void k(global float* out, global float* in, int all) {\n"
      "const int i = get_global_id(0);\nout[i] = 1;\nif (all) {\nbarrier(CLK_GLOBAL_MEM_FENCE);\n" +
          unreached + "}}");
  const auto passes = [&](const std::string& all) {
    return passes_of({"run", source, "--lanes=auto", "--global=1", "--arg=out=float[1]",
                      "--arg=in=float[1]:fill=1", "--arg=all=" + all});
  };
  EXPECT_THAT(passes("0"), HasSubstr("emit_quick_code"));
  EXPECT_THAT(passes("1"), AllOf(HasSubstr("emit_quick_code"), Not(HasSubstr("guard_accesses"))));
}

TEST_F(Tiers, ATimeLimitDoesNotCountCompiling) {
  std::string lines;
  for (int line = 0; line < 12000; ++line) lines += fmt::format("sum = sum * in[i + {}] + 1;\n", line % 7);
  // Only the front end spends time on this.
  const std::string unused =
      "float unused(global float* in, int i, float sum) {\n" + lines + lines + "return sum;\n}";
  const std::string source = scratch.write(
      "k.cl",
      "kernel void k(global float* out, global float* in) {\nint i = get_global_id(0);\nfloat sum = 0;\n" +
          lines + "out[i] = sum;\n}\n" + unused);
  const Json report = report_of(
      {"run", source, "--global=1", "--arg=out=float[1]", "--arg=in=float[8]:fill=0", "--timeout=0.4"}, 0,
      {{"KERNSCOPE_CACHE_DIR="}});
  EXPECT_THAT(report["findings"], IsEmpty());
}

TEST_F(Tiers, ALongRegionIsRightInTheCheaperCodeThatItGets) {
  for (const int lines : {120, 500}) {
    std::string body = "float sum = 0;\n";
    for (int line = 0; line < lines; ++line)
      body += fmt::format("sum = sum * in[i + {} * n] + {};\n", line, line);
    const LaunchPlan plan = plan_for(
        "kernel void k(global float* out, global float* in, int n) {\n"
        "const int i = get_global_id(0);\n" +
            body + "out[i] = sum;\n}",
        "64/32", fmt::format("out=float[64] in=float[{}]:random n=1", lines + 60));
    const KernelRun scalar = run_plan(plan, {.backend_options = {.lanes = 1}});
    const KernelRun wide = run_plan(plan, {.backend_options = {.lanes = 8, .shows_lanes = true}});
    EXPECT_EQ(wide.report.launches[0].regions[0].lanes, 8U);
    EXPECT_THAT(scalar.findings(), testing::SizeIs(3));
    EXPECT_EQ(wide.text(), scalar.text());
    EXPECT_EQ(wide.values<float>("out"), scalar.values<float>("out"));
  }
}

}  // namespace
}  // namespace kernscope::core::test
