// Of a large module, only the functions that a launch can reach are parsed.

#include <fmt/format.h>

#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

constexpr std::string_view kModule = R"(.version 8.0
.target sm_90
.address_size 64
.func (.param .b32 result) twice(.param .b32 x) {
  .reg .b32 %r<2>;
  ld.param.b32 %r0, [x]; /* } */
  { add.s32 %r1, %r0, %r0; } // {
  st.param.b32 [result], %r1;
  ret;
}
.func (.param .b32 result) seven(.param .b32 x) { st.param.b32 [result], 7; ret; }
.global .u64 table[1] = {seven};
.visible .entry k(.param .u64 out) {
  .reg .b32 %r<2>;
  .reg .b64 %rd<2>;
  .param .b32 a;
  .param .b32 b;
  type: .callprototype (.param .b32 _) _ (.param .b32 _);
  ld.global.u64 %rd1, [table];
  st.param.b32 [a], 0;
  call (b), %rd1, (a), type;
  ld.param.b32 %r0, [b];
  st.param.b32 [a], %r0;
  call (b), twice, (a);
  ld.param.b32 %r1, [b];
  ld.param.u64 %rd0, [out];
  st.global.b32 [%rd0], %r1;
  st.global.b32 [%rd0+4], %r1;
  ret;
}
.visible .entry broken() { add.s32 %nowhere, 1, 2; ret; }
)";

std::string large_module() {
  std::string text(kModule);
  for (int filler = 0; filler < 4000; ++filler)
    text += fmt::format(
        ".visible .entry filler{}() {{ .reg .b32 %r; mov.b32 %r, {}; add.s32 %r, %r, 1; ret; }}\n", filler,
        filler);
  return text;
}

TEST(LargeModule, RunsWhatAKernelCallsAndNamesItsLines) {
  const KernelRun run = run_file(large_module(), R"(buffers.out = { type = "int", shape = 1 }
      launch = [{ kernel = "k", global = [1], args = ["out"] }])",
                                 {.file_name = "kernel.ptx"});
  EXPECT_THAT(run.findings(), ElementsAre("out-of-bounds at 28"));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(14));
}

TEST(LargeModule, RefusesAFaultyKernelWhenItIsLaunched) {
  Scratch scratch;
  const ProcessResult result =
      kernscope({"run", scratch.write("large.ptx", large_module()), "--kernel=broken", "--global=1"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("large.ptx:31"), HasSubstr("%nowhere")));
}

}  // namespace
}  // namespace kernscope::core::test
