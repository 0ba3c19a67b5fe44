// Hand-made PTX: these tests need no NVIDIA software.

#include <fmt/format.h>

#include <random>

#include "model/support/text.hpp"
#include "tests/emulator/compiler/frontend/ptx/builds.hpp"

namespace kernscope::core::test {
namespace {

const RunSettings kPtx{.file_name = "kernel.ptx"};

/// `body` starts on line 4, with the thread's id in %r0 and the buffer in %rd0.
std::string kernel_with(const std::string& body, const std::string& globals = "") {
  return fmt::format(R"(.version 8.0 .target sm_90 .address_size 64 {}
    .entry k(.param .u64 out) {{ .reg .b32 %r<8>; .reg .b64 %rd<8>; .reg .pred %p<2>;
    mov.u32 %r0, %tid.x; ld.param.u64 %rd0, [out];
    {}
    ret; }})",
                     globals, body);
}

KernelRun run_ptx(const std::string& source, const std::string& range = "1") {
  return run_kernel(source, range, "out=int[4]:fill=0", kPtx);
}

TEST(Ptx, SharedAddressesFit32BitsAndSurviveConversion) {
  const KernelRun run = run_ptx(kernel_with(R"(
    mov.u32 %r1, tile; st.shared.v2.u32 [%r1+8], {7, 9};
    cvt.u64.u32 %rd1, %r1; cvta.shared.u64 %rd2, %rd1; ld.u32 %r2, [%rd2+12];
    isspacep.shared %p0, %rd2; selp.u32 %r3, 1, 0, %p0; isspacep.global %p1, %rd2; selp.u32 %r4, 1, 0, %p1;
    cvta.to.shared.u64 %rd3, %rd2; cvt.u32.u64 %r5, %rd3; ld.shared.u32 %r5, [%r5+8];
    st.global.v4.u32 [%rd0], {%r2, %r3, %r4, %r5};
    st.shared.u32 [%r1+16], 1;  // finding: out-of-bounds)",
                                            ".shared .align 8 .b8 tile[16];"));
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(9, 1, 0, 7));
}

TEST(Ptx, SpecialRegistersDescribeTheLaunch) {
  const KernelRun run = run_ptx(kernel_with(R"(
    mov.u32 %r1, %laneid; red.global.add.u32 [%rd0], %r1;
    mov.u32 %r1, %nctaid.y; mov.u32 %r2, %ctaid.y; mul.lo.u32 %r1, %r1, %r2; red.global.max.u32 [%rd0+4], %r1;
    mov.u32 %r1, %lanemask_lt; red.global.or.b32 [%rd0+8], %r1;
    mov.u32 %r1, %ntid.y; add.u32 %r1, %r1, WARP_SZ; red.global.max.u32 [%rd0+12], %r1;)"),
                                "20,6/20,2");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(3 * (496 + 28), 6, 0x7fffffff, 34));
}

TEST(Ptx, ABarrierReducesItsPredicates) {
  const KernelRun run = run_ptx(kernel_with(R"(
    setp.lt.u32 %p0, %r0, 40; bar.red.popc.u32 %r1, 0, !%p0; bar.red.and.pred %p1, 1, 64, %p0;
    selp.u32 %r2, 5, 6, %p1; setp.eq.u32 %p0, %r0, 0; @%p0 st.global.v2.u32 [%rd0], {%r1, %r2};)"),
                                "64/64");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(24, 6, 0, 0));
}

TEST(Ptx, AnIndexedBranchTakesItsTarget) {
  const KernelRun run = run_ptx(kernel_with(R"(
    targets: .branchtargets one, two;
    brx.idx %r0, targets;
    one: st.global.u32 [%rd0], 1; exit;
    two: st.global.u32 [%rd0+4], 2;)"),
                                "2/2");
  EXPECT_THAT(run.values<int>("out"), ElementsAre(1, 2, 0, 0));
}

TEST(Ptx, ARegisterThatWasNeverSetIsUninitialised) {
  EXPECT_TRUE(as_marked(run_ptx(kernel_with(R"(
    setp.eq.u32 %p0, %r0, 0; @%p0 mov.u32 %r1, 1; add.u32 %r1, %r1, 1;
    red.global.add.u32 [%rd0], %r1;  // finding: uninitialized)"),
                                "2/2")));
}

TEST(Ptx, WhatIsUnsupportedIsRefusedByNameAndLine) {
  for (const auto& [instruction, name] : {
           std::pair("tex.1d.v4.s32.s32 {%r1, %r2, %r3, %r4}, [%rd0, {%r0}];", "tex.1d"),
           std::pair("wgmma.fence.sync.aligned;", "wgmma.fence"),
           std::pair("barrier.cluster.arrive;", "barrier.cluster"),
           std::pair("mov.u32 %r1, %cluster_ctarank;", "%cluster_ctarank"),
           std::pair("cp.async.bulk.commit_group;", "cp.async.bulk"),
           std::pair("mbarrier.init.shared.b64 [%r0], 1;", "mbarrier.init"),
       }) {
    EXPECT_THAT(input_error_of([&] { run_ptx(kernel_with(instruction)); }),
                AllOf(testing::StartsWith("4:"), HasSubstr(name)));
  }
}

TEST(Ptx, OnlyWhatTheKernelCanReachIsRefused) {
  const std::string unsupported = ".func f() { wgmma.fence.sync.aligned; ret; }";
  EXPECT_THAT(run_ptx(kernel_with("st.global.u32 [%rd0], 3;", unsupported)).values<int>("out"), Contains(3));
  EXPECT_THAT(input_error_of([&] { run_ptx(kernel_with("call f;", unsupported)); }), HasSubstr("wgmma"));
}

TEST(Ptx, MalformedInstructionsHaveALineAndAColumn) {
  for (const char* instruction :
       {"add.u32 %r1, %r0;", "add.u32 %r1, %r0, %missing;", "bra nowhere;", "frob.u32 %r1;", "call absent;",
        "ld.global.v2.u32 %r1, [%rd0];", "mov.u32 5, %r0;", "@%r0 ret;"}) {
    EXPECT_THAT(input_error_of([&] { run_ptx(kernel_with(instruction)); }),
                testing::ContainsRegex("^4:[1-9][0-9]*: "))
        << instruction;
  }
}

/// Words that are swapped within a valid kernel mostly still parse, so they reach the translator, which the
/// parser's fuzzer does not.
TEST(Ptx, AnyMutationOfAKernelIsRefusedOrRuns) {
  const std::vector<std::string> words = split(
      kernel_with(R"(mov.u64 %rd1, tile ; mad.wide.u32 %rd2, %r0, 4, %rd1 ; st.shared.u32 [%rd2], %r0 ;
        bar.sync 0 ; ld.shared.v2.u32 {%r1,%r2}, [tile] ; shfl.sync.down.b32 %r3|%p0, %r1, 1, 31, -1 ;
        setp.lt.and.s32 %p1, %r3, %r2, !%p0 ; @%p1 bra done ; cvta.shared.u64 %rd3, %rd2 ;
        atom.cas.b32 %r4, [%rd3], %r0, 0f3F800000 ; vote.sync.ballot.b32 %r5, %p1, -1 ;
        cp.async.ca.shared.global [tile], [%rd0], 4 ; cp.async.wait_all ; call (%r6), f, (%r0) ;
        done: mov.b64 %rd4, {%r1,%r2} ; st.global.u64 [%rd0+8], %rd4 ;)",
                  ".shared .align 8 .b8 tile[128] ; .func (.reg.b32 y) f(.reg.b32 x) { neg.s32 y, x ; }"),
      ' ');
  std::vector<std::size_t> operands;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i].find_first_of("%,") != std::string::npos) operands.push_back(i);
  }
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  int refused = 0;
  const int rounds = 300;
  for (int round = 0; round < rounds; ++round) {
    std::vector<std::string> mutant = words;
    mutant[operands[random() % operands.size()]] = words[operands[random() % operands.size()]];
    const std::string source = fmt::format("{}", fmt::join(mutant, " "));
    SCOPED_TRACE(source);
    refused += input_error_of([&] { run_ptx(source, "32/32"); }) == "(no error)" ? 0 : 1;
  }
  EXPECT_THAT(refused, AllOf(testing::Gt(rounds / 10), testing::Lt(rounds * 9 / 10)));
}

}  // namespace
}  // namespace kernscope::core::test
