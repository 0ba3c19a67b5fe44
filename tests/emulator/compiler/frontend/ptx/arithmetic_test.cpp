// What a GPU cannot show about PTX arithmetic: how it meets the checks, and what is refused.

#include <fmt/format.h>

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

/// `code` is on line 9. `junk` was never written, nor was the upper half of `mixed`, whose lower half is a
/// half's 1. `zero` is 0, `big` is a float's 2^127, and the kernel ends by branching on `r`.
KernelRun run_code(const std::string& code, bool check_nan = false) {
  const std::string source = fmt::format(R"(.version 8.5 .target sm_90 .address_size 64
.entry k(.param .u64 unwritten, .param .u64 out) {{
  .reg .b64 at, wide; .reg .b32 junk, mixed, zero, big, r; .reg .b16 h; .reg .pred p;
  ld.param.u64 at, [unwritten]; ld.global.b32 junk, [at];
  shl.b32 mixed, junk, 16; or.b32 mixed, mixed, 0x3c00;
  mov.u32 zero, %tid.x; or.b32 big, zero, 0x7f000000;
  mov.b32 r, 0;
  ld.param.u64 at, [out];
  {};
  setp.eq.b32 p, r, 0x12345;
  @p exit;
  st.global.b32 [at], r;
}})",
                                         code);
  return run_kernel(source, "1/1", "unwritten=uint[1] out=uint[1]",
                    {.backend_options = {.checks = {.nan = check_nan}}, .file_name = "kernel.ptx"});
}

std::string error_of(const std::string& code) {
  return input_error_of([&] { run_code(code); });
}

struct Result {
  std::string code;
  std::uint32_t value;
};

TEST(PtxArithmetic, NeverWrittenBitsThatAreNotUsedTaintNothing) {
  const std::vector<Result> results{
      {"prmt.b32 r, mixed, junk, 0x9101", 0x003c003c},
      {"prmt.b32 r, mixed, junk, zero", 0},
      {"bfe.u32 r, mixed, 8, 8", 0x3c},
      {"bfe.s32 r, mixed, 8, 6", 0xfffffffc},
      {"bfi.b32 r, mixed, mixed, 16, 16", 0x3c003c00},
      {"szext.clamp.s32 r, mixed, 14", 0xfffffc00},
      {"shf.l.wrap.b32 r, zero, mixed, 16", 0x3c000000},
      {"shf.r.clamp.b32 r, junk, big, 32", 0x7f000000},
      {"lop3.b32 r, 0xffff, mixed, big, 0xca", 0x7f003c00},
      {"lop3.b32 r, junk, big, big, 0xca", 0x7f000000},
      {"add.f16x2 r, mixed, mixed; and.b32 r, r, 0xffff", 0x4000},
      {"fma.rn.bf16x2 r, mixed, zero, mixed; and.b32 r, r, 0xffff", 0x3c00},
      {"max.s16x2 r, mixed, zero; and.b32 r, r, 0xffff", 0x3c00},
      {"setp.gt.f16x2 p|_, mixed, zero; selp.b32 r, 7, junk, p", 7},
      {"cvt.f32.f16 r, mixed", 0x3f800000},
      {"cvt.rn.f16x2.f32 r, junk, zero; and.b32 r, r, 0xffff", 0},
      {"vadd4.u32.u32.u32 r.b10, mixed, mixed, zero", 0x7800},
      {"dp2a.lo.u32.u32 r, 0x10001, mixed, zero", 0x3c},
      {"mul24.lo.u32 r, 2, big; shl.b32 junk, junk, 24; mul24.lo.u32 r, junk, r", 0},
  };
  for (const auto& [code, value] : results) {
    const KernelRun run = run_code(code);
    EXPECT_THAT(run.findings(), IsEmpty()) << code;
    EXPECT_THAT(run.values<std::uint32_t>("out"), ElementsAre(value)) << code;
  }
}

TEST(PtxArithmetic, NeverWrittenBitsThatAreUsedAreReported) {
  for (const char* code :
       {"prmt.b32 r, mixed, mixed, 0x2222", "add.rz.f32 r, mixed, big", "ex2.approx.f32 r, mixed",
        "cvt.rn.f16x2.f32 r, zero, junk", "add.cc.u32 r, junk, big; addc.u32 r, 0x12344, 0"}) {
    EXPECT_THAT(run_code(code).findings(), Contains(HasSubstr("uninit"))) << code;
  }
}

TEST(PtxArithmetic, DivisionByZeroIsReportedEvenBetweenConstants) {
  for (const char* code : {"div.s32 r, big, zero", "rem.u32 r, big, 0", "div.u32 r, 1, 0"})
    EXPECT_THAT(run_code(code).findings(), ElementsAre("division-by-zero at 9")) << code;
}

TEST(PtxArithmetic, TheNanCheckSeesEachInstructionAsOneStep) {
  for (const char* code : {"mul.f32 r, big, big", "mul.ftz.f32 r, big, big", "fma.rp.f32 r, big, big, big",
                           "lg2.approx.f32 r, zero", "cvt.rn.f16.f32 h, big", "mul.bf16x2 r, big, big"}) {
    EXPECT_THAT(run_code(code, true).findings(), ElementsAre("non-finite at 9")) << code;
  }
  for (const char* code : {"mul.rz.f32 r, big, big", "mul.ftz.f32 r, big, 0f3f800000",
                           "cvt.rn.satfinite.f16.f32 h, big", "cvt.rzi.s32.f32 r, big"}) {
    EXPECT_THAT(run_code(code, true).findings(), IsEmpty()) << code;
  }
}

TEST(PtxArithmetic, MalformedInstructionsSayWhatIsMissing) {
  EXPECT_THAT(error_of("mul.s32 r, r, r"), HasSubstr("9:3: in 'mul.s32': an integer product needs .lo"));
  EXPECT_THAT(error_of("mad.f32 r, r, r, r"), HasSubstr("needs a rounding modifier"));
  EXPECT_THAT(error_of("sin.f32 r, r"), HasSubstr("needs .approx"));
  EXPECT_THAT(error_of("cvt.rn.s32.f32 r, r"), HasSubstr("needs .rni"));
  EXPECT_THAT(error_of("cvt.f32.f64 r, wide"), HasSubstr("needs a rounding modifier"));
  EXPECT_THAT(error_of("setp.ltu.s32 p, r, r"), HasSubstr("needs a comparison"));
  EXPECT_THAT(error_of("vadd4.u32.u32.u32 r, r.b8210, r, r"), HasSubstr("not a valid choice of lanes"));
  EXPECT_THAT(error_of("vadd.u32.u32.u32 r, r.h2, r"), HasSubstr("not a byte or half"));
}

TEST(PtxArithmetic, OtherFormsAreRefusedByName) {
  for (const std::string code :
       {"fma.rn.oob.f16 h, h, h, h", "fma.rz.bf16 h, h, h, h", "div.rn.sat.f32 r, r, r", "and.u32 r, r, r",
        "max.f32 r, r, r, r", "add.f32x2 wide, wide, wide", "cvt.rn.satfinite.e2m3x2.f32 h, r, r",
        "cvt.rs.f16x2.f32 r, r, r, r", "vadd.u32.u32.u32.sat r, r, r"}) {
    EXPECT_THAT(error_of(code), HasSubstr("'" + code.substr(0, code.find(' ')) + "' is not supported"));
  }
}

}  // namespace
}  // namespace kernscope::core::test
