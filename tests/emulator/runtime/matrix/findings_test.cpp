#include <fmt/format.h>

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

/// `body` has the addresses %in, of 1024 zero bytes, %out, of 1024 unwritten ones, and %tile, of as many
/// unwritten bytes of shared memory. %z is zero.
KernelRun run_warps(const std::string& body, unsigned threads = 32) {
  const std::string source = R"(.version 8.7
.target sm_90
.address_size 64
.entry k(.param .u64 in, .param .u64 out) {
  .reg .b32 %t, %z, %a<8>, %b<8>, %d<8>, %never;
  .reg .b64 %in, %out, %tile, %p;
  .reg .pred %q;
  .shared .align 128 .b8 tile[1024];
  ld.param.u64 %in, [in]; ld.param.u64 %out, [out];
  mov.u64 %tile, tile; mov.u32 %t, %tid.x; mov.u32 %z, 0;
)" + body + "\n}\n";
  return run_file(source,
                  fmt::format(R"(
buffers.in = {{ type = "uint", shape = [256], fill = 0 }}
buffers.out = {{ type = "uint", shape = [256] }}
[[launch]]
kernel = "k"
grid = [1]
block = [{}]
args = ["in", "out"])",
                              threads),
                  {.file_name = "kernel.ptx"});
}

const std::string kA = "{%a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7}";
const std::string kZeros = "{%z, %z, %z, %z, %z, %z, %z, %z}";
/// Each thread writes 16 bytes of the tile, and leaves their address in %p.
const std::string kFillRow = "mad.wide.u32 %p, %t, 16, %tile; st.shared.v4.b32 [%p], {%t, %t, %t, %t};\n";

std::string load_a(const std::string& modifiers, const std::string& operands) {
  return fmt::format("wmma.load.a.sync.aligned.m16n16k16.{}.f16 {}, {};", modifiers, kA, operands);
}

TEST(MatrixFindings, ATileMustLieInsideItsArray) {
  EXPECT_TRUE(as_marked(run_warps(load_a("row", "[%in+32], 32"))));
  EXPECT_TRUE(as_marked(run_warps(load_a("row", "[%in+64], 32") + " // finding: out-of-bounds")));
  EXPECT_TRUE(as_marked(run_warps(load_a("col.shared", "[%tile], 40") + " // finding: out-of-bounds")));
  EXPECT_TRUE(as_marked(run_warps("wmma.store.d.sync.aligned.col.m16n16k16.f32 [%out+32], " + kZeros +
                                  "; // finding: out-of-bounds")));
}

// A GPU faults on these, except that it silently rounds the odd stride down.
TEST(MatrixFindings, WmmaNeedsTheAlignmentThatTheGpuNeeds) {
  for (const std::string layout : {"row", "col"}) {
    EXPECT_TRUE(as_marked(run_warps(load_a(layout + ".global", "[%in+4], 18"))));
    EXPECT_TRUE(as_marked(run_warps(load_a(layout + ".global", "[%in], 17") + " // finding: misaligned")));
    EXPECT_TRUE(as_marked(run_warps(load_a(layout + ".shared", "[%tile+16], 24"))));
    EXPECT_TRUE(as_marked(run_warps(load_a(layout + ".shared", "[%tile], 20") + " // finding: misaligned")));
  }
}

TEST(MatrixFindings, RowsAreAlignedTo16Bytes) {
  EXPECT_TRUE(as_marked(run_warps(R"(mad.wide.u32 %p, %t, 24, %tile;
    ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%a0, %a1}, [%p]; // finding: misaligned
    stmatrix.sync.aligned.m8n8.x1.shared.b16 [%p], {%z};       // finding: misaligned)")));
}

TEST(MatrixFindings, OnlyLanesWithARowNeedAnAddress) {
  const std::string addresses = "setp.lt.u32 %q, %t, 8; @%q mad.wide.u32 %p, %t, 16, %tile;\n";
  EXPECT_TRUE(as_marked(run_warps(addresses + "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%a0}, [%p];")));
  EXPECT_TRUE(as_marked(run_warps(R"(mad.wide.u32 %p, %t, 128, %tile;
    ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%a0}, [%p];
    ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%a0, %a1}, [%p]; // finding: out-of-bounds)")));
}

TEST(MatrixFindings, AnotherWarpsRowsNeedABarrier) {
  const auto reading = [](unsigned other, const std::string& barrier) {
    return run_warps(fmt::format(R"({}{} xor.b32 %d0, %t, {}; mad.wide.u32 %p, %d0, 16, %tile;
      ldmatrix.sync.aligned.m8n8.x4.shared.b16 {{%a0, %a1, %a2, %a3}}, [%p];)",
                                 kFillRow, barrier, other),
                     64);
  };
  EXPECT_EQ(reading(32, "").finding().kind, FindingKind::DataRace);
  EXPECT_TRUE(as_marked(reading(32, "bar.sync 0;")));
  EXPECT_TRUE(as_marked(reading(5, "")));
}

TEST(MatrixFindings, AWarpMayUseWhatItHasJustStored) {
  EXPECT_TRUE(
      as_marked(run_warps("wmma.store.d.sync.aligned.row.m16n16k16.shared.f32 [%tile], " + kZeros + R"(;
    mad.wide.u32 %p, %t, 4, %tile; ld.shared.b32 %d0, [%p];
    mad.wide.u32 %p, %t, 4, %out; st.global.b32 [%p], %d0;)")));
}

/// Only the first 8 rows of A are written. %d0 is in one of those rows of D, and %d2 in one of the others.
std::string padded_product(const std::string& stored) {
  return R"(setp.lt.u32 %q, %t, 16; mad.wide.u32 %p, %t, 16, %tile;
    @%q st.shared.v4.b32 [%p], {%t, %t, %t, %t};
    wmma.load.a.sync.aligned.row.m16n16k16.shared.f16 )" +
         kA + R"(, [%tile];
    mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%d0, %d1, %d2, %d3}, {%a0, %a1, %a2, %a3}, {%t, %t}, {%z, %z, %z, %z};
    mad.wide.u32 %p, %t, 4, %out; st.global.b32 [%p], )" +
         stored;
}

TEST(MatrixFindings, UnwrittenRowsSpoilOnlyTheirOwnResults) {
  EXPECT_TRUE(as_marked(run_warps(padded_product("%d0;"))));
  EXPECT_EQ(run_warps(padded_product("%d2;")).finding().kind, FindingKind::Uninitialized);
}

TEST(MatrixFindings, AnUnwrittenAddendSpoilsOnlyItsOwnResult) {
  const std::string product = R"(ld.shared.b32 %never, [tile]; mad.wide.u32 %p, %t, 4, %out;
    mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%d0, %d1}, {%t, %t}, {%t}, {%z, %never};
    st.global.b32 [%p], )";
  EXPECT_TRUE(as_marked(run_warps(product + "%d0;")));
  EXPECT_EQ(run_warps(product + "%d1;").finding().kind, FindingKind::Uninitialized);
}

TEST(MatrixFindings, ZerosCancelUnwrittenIntegersButNotFloats) {
  const auto multiplying = [](const std::string& form, const std::string& b) {
    return run_warps(fmt::format(R"(ld.shared.b32 %never, [tile]; mad.wide.u32 %p, %t, 4, %out;
      mma.sync.aligned.{} {{%d0, %d1, %d2, %d3}}, {{%never, %never}}, {{{}}}, {{%z, %z, %z, %z}};
      st.global.b32 [%p], %d0;)",
                                 form, b));
  };
  const std::string integers = "m16n8k16.row.col.s32.s8.s8.s32";
  EXPECT_TRUE(as_marked(multiplying(integers, "%z")));
  EXPECT_EQ(multiplying(integers, "%t").finding().kind, FindingKind::Uninitialized);
  EXPECT_EQ(multiplying("m16n8k8.row.col.f32.f16.f16.f32", "%z").finding().kind, FindingKind::Uninitialized);
}

TEST(MatrixFindings, TheWholeWarpMustTakePart) {
  EXPECT_TRUE(as_marked(
      run_warps("movmatrix.sync.aligned.m8n8.trans.b16 %d0, %t; // finding: collective-misuse", 16)));
}

TEST(MatrixForms, OthersAreRefusedByName) {
  for (const std::string name :
       {"mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16",
        "mma.sync.aligned.m16n8k8.col.col.f16.f16.f16.f16",
        "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e2m1.f32",
        "ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8", "wmma.load.a.sync.aligned.row.m16n16k8.f16"}) {
    EXPECT_THAT(input_error_of([&] { run_warps(name + " {%d0, %d1}, {%t};"); }),
                AllOf(HasSubstr("11:"), HasSubstr(name)));
  }
}

TEST(MatrixForms, AFragmentMustHaveAllItsRegisters) {
  EXPECT_THAT(
      input_error_of([] { run_warps("wmma.load.c.sync.aligned.row.m16n16k16.f32 {%d0, %d1}, [%in];"); }),
      AllOf(HasSubstr("11:"), HasSubstr("8")));
}

}  // namespace
}  // namespace kernscope::core::test
