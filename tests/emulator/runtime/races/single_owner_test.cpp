// Buffers in which each element seems to be one work-item's get a proof or a tally in place of cells, and
// elements that many groups read skip the runtime. None of that may hide a race, or what was never written.

#include <fmt/format.h>

#include "tests/emulator/runtime/races/was_exact.hpp"

namespace kernscope::core::test {
namespace {

constexpr int kItems = 1 << 16;

RunSettings in_lanes(unsigned lanes) {
  return {.backend_options = {.threads = 3, .lanes = lanes, .shows_lanes = true}};
}

KernelRun run_body(const std::string& body, unsigned lanes, const std::string& range = "65536/64") {
  return run_kernel(
      "kernel void k(global int* out, int n) {\nconst int i = get_global_id(0);\n" + body + "\n}", range,
      fmt::format("out=int[{}]:fill=1 n={}", 4 * kItems, kItems), in_lanes(lanes));
}

class SingleOwner : public testing::TestWithParam<unsigned> {};

TEST_P(SingleOwner, IsClearedInParallel) {
  for (const char* body :
       {"out[i] += i;", "out[2 * i] = i; out[2 * i + 1] += 2;", "out[n - i] = i;", "out[i * 77 % n] += i;",
        "for (int k = i; k < 4 * n; k += n) out[k] = i;", "for (int k = 0; k < 3; ++k) out[i * 77 % n] += i;",
        "out[n + i] = out[i % 100] + out[5];"}) {
    const KernelRun run = run_body(body, GetParam());
    EXPECT_EQ(run.text(), "") << body;
    EXPECT_FALSE(was_exact(run)) << body;
  }
}

TEST_P(SingleOwner, IsUndoneWhenTheTallyFails) {
  const std::vector<int> out =
      run_body("for (int k = 0; k < n >> 15; ++k) out[i * 77 % n] += 5;", GetParam()).values<int>("out");
  EXPECT_EQ(std::ranges::count(out, 11), kItems);
}

TEST_P(SingleOwner, MissesNoRace) {
  for (const char* body :
       {"out[i / 2] = i;", "out[i] = out[i + 1] + 1;", "out[2 * i] = i; out[2 * i + 2] = -i;",
        "out[i == 60001 ? 3 : i] = i;", "out[i == 41 ? 40 : i] = i;", "out[(ushort)(2 * i)] = i;",
        "out[i] = i; ((global char*)out)[4 * i + 4] = 7;", "vstore2((int2)(i, -i), 0, out + i);",
        "out[n + i] = out[i % 100]; if (i == n - 1) out[7] = 2;",
        "out[n + i] = out[5]; if (i == 0) out[5] = 2;", "out[n + i] = out[5]; if (i == 50000) out[5] = 2;"}) {
    EXPECT_THAT(run_body(body, GetParam()).findings(), Contains(HasSubstr("data-race"))) << body;
  }
  EXPECT_THAT(run_body("out[i] = get_global_id(1);", GetParam(), "32768,2/64,1").findings(),
              ElementsAre("data-race at 3"));
}

TEST_P(SingleOwner, LeavesTheRestOfAnOutputNeverWritten) {
  const std::string source = R"(
      kernel void fill(global int* x, int gap) { int i = get_global_id(0) * 77 % 65536; if (i != gap) x[i] = 1; }
      kernel void use(global int* x, global int* y) { y[get_global_id(0)] = x[get_global_id(0)] + 1; })";
  for (const int gap : {-1, 0, 12345, 65535}) {
    const KernelRun run = run_file(source,
                                   fmt::format(R"(
        buffers = {{ x = {{ type = "int", shape = 65536 }}, y = {{ type = "int", shape = 65536 }} }}
        launch = [{{ kernel = "fill", global = [65536], local = [64], args = ["x", {}] }},
                  {{ kernel = "use", global = [65536], local = [64], args = ["x", "y"] }}])",
                                               gap),
                                   in_lanes(GetParam()));
    if (gap < 0) {
      EXPECT_EQ(run.text(), "");
    } else {
      EXPECT_EQ(run.finding().count, 1U);
      EXPECT_THAT(run.text(), HasSubstr(fmt::format("x[{}]", gap)));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Lanes, SingleOwner, testing::Values(1, 8));

}  // namespace
}  // namespace kernscope::core::test
