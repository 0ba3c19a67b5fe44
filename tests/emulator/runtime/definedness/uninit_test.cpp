#include <fmt/format.h>

#include <array>

#include "library/session/run/backends.hpp"
#include "tests/support/twins.hpp"

namespace kernscope::core::test {
namespace {

/// Whether storing `expression` is reported. `u` is never written; `low` has only its low byte written, as 5.
bool is_reported(const std::string& expression) {
  const KernelRun run =
      run_kernel(fmt::format(R"(kernel void k(global float* out, global uint* garbage, uint n) {{
      uint u = garbage[0], low = (u & ~0xffu) | n;
      float4 v; v.xyz = (float3)(1, 2, 3);
      *out = {};
    }})",
                             expression),
                 "1", "out=float[1] garbage=uint[1] n=5");
  EXPECT_THAT(run.findings(), Each("uninitialized at 4")) << expression;
  return !run.report.findings.empty();
}

TEST(Uninit, WrittenBitsAndLanesStayUsable) {
  for (const char* expression : {"low & 0xff",
                                 "(uchar)low",
                                 "convert_uchar(low)",
                                 "low << 24",
                                 "low % 16",
                                 "(low * 256) & 0xffff",
                                 "(low + 1) & 0xff",
                                 "u | ~0u",
                                 "((u & 0xff) + (n << 8)) >> 8",
                                 "low == 7",
                                 "(low & 0x1ff) < 600",
                                 "(int)(u >> 1) < 0",
                                 "rotate(low, 8u) & 0xff00",
                                 "bitselect(u, n, ~0u)",
                                 "as_uchar4(low).x",
                                 "upsample((ushort)u, (ushort)n) & 0xffff",
                                 "select(u, n, n)",
                                 "n ? n : u",
                                 "v.z",
                                 "sin(v).y",
                                 "dot(v.xyz, v.zyx)",
                                 "fmax(v, 0.0f).x",
                                 "shuffle(v, (uint2)(n - 5, 3)).x",
                                 "select(v, 0.0f, (int4)(0, 0, 0, -1)).w",
                                 "length(v.xy)",
                                 "convert_int4(v).z",
                                 "v[n - 4]",
                                 "any(convert_int4(-v))",
                                 "all(convert_int4(v))"}) {
    EXPECT_FALSE(is_reported(expression)) << expression;
  }
}

TEST(Uninit, GarbageSpreadsThroughArithmeticAndBuiltins) {
  for (const char* expression : {"low & 0x1ff",
                                 "low >> 1",
                                 "u * (n - 5)",
                                 "v.w * 0",
                                 "u * 0",
                                 "any(convert_int4(v))",
                                 "low == 5",
                                 "(low & 0x1ff) < 100",
                                 "n << u",
                                 "(uint)(low + 1) & 0x100",
                                 "n / (u | 1)",
                                 "min(u, n)",
                                 "popcount(u)",
                                 "select(n, u, n)",
                                 "select(1u, 2u, u)",
                                 "u ? 1 : 2",
                                 "sin(v).w",
                                 "dot(v, v)",
                                 "length(v)",
                                 "normalize(v).x",
                                 "fmax((float4)(1), v.w).x",
                                 "v.xyz[u & 1]",
                                 "fract(v.w, out)",
                                 "as_uchar4(low).y"}) {
    EXPECT_TRUE(is_reported(expression)) << expression;
  }
}

TEST(Uninit, AFindingShowsTheUseAndTheOrigin) {
  const KernelRun run = expect_twins(R"(kernel void k(global int* out, int n) {
      int position MEND(= -1);
      if (n > 5) position = 7;
      int copy = position;
      *out = copy + 1; // finding: uninitialized
    })",
                                     "1", "out=int[1] n=1");
  const Finding finding = run.finding();
  EXPECT_EQ(finding.message, "stores a never-written value to a global buffer; it comes from 'position'");
  ASSERT_EQ(finding.related.size(), 2U);
  EXPECT_EQ(finding.related[0].where.line, 4U);
  EXPECT_EQ(finding.related[1].where.line, 2U);
}

TEST(Uninit, TheOriginSurvivesMemoryCopiesAndBarriers) {
  const KernelRun run = expect_twins(R"(typedef struct { char tag; int value; } Pair;
    kernel void k(global const Pair* in, global int* out, int two) {
      local Pair staged[2];
      local int values[2];
      size_t i = get_local_id(0);
      Pair own = {};
      if (EITHER(true, false)) own = in[i + two];
      staged[i] = own;
      barrier(CLK_LOCAL_MEM_FENCE);
      values[i] = staged[1 - i].value * 2;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (i == 1 && values[0] > 0) *out = 1; // finding: uninitialized
    })",
                                     "2/2", "in=int[8] out=int[1] two=2");
  EXPECT_EQ(run.finding().message,
            "a never-written value decides this branch; it comes from in[3] (4 bytes at offset 4)");
  EXPECT_EQ(run.finding().related.at(0).where.line, 7U);
}

TEST(Uninit, BranchesLoopsSwitchesAndAddressesAreUses) {
  expect_twins(R"(kernel void k(global int* out, int n) {
      int u MEND(= 0), own[2] MEND(= {0});
      global int* p MEND(= out);
      if (u) out[0] = 1; // finding: uninitialized
      for (int i = 0;
           i < own[n]; // finding: uninitialized
           ++i) out[0] = 2;
      switch (u) { case 1: out[0] = 3; break; case 2: out[0] = 4; } // finding: uninitialized
      out[u] = 5; // finding: uninitialized
      *p = 6; // finding: uninitialized
    })",
               "1", "out=int[1] n=1");
}

TEST(Uninit, VariablesStartAfreshInEachIterationCallAndGroup) {
  expect_twins(R"(int helper(bool set) { int x; if (set) x = 1; return x; }
    int silent(bool set) { if (set) return 1; }
    kernel void k(global int* out, int n) {
      local int flag;
      out += get_group_id(0);
      for (int i = 0; i < 2; ++i) {
        int scalar, array[2];
        if (EITHER(i == 0, true)) scalar = array[n] = 1;
        *out = scalar; // finding: uninitialized
        *out = array[1]; // finding: uninitialized
        *out = helper(EITHER(i == 0, true)); // finding: uninitialized
        *out = silent(EITHER(i == 0, true)); // finding: uninitialized
      }
      if (EITHER(get_group_id(0) == 0, true)) flag = 1;
      *out = flag; // finding: uninitialized
    })",
               "2/1", "out=int[2] n=1", {.backend_options = {.threads = 1}});
}

TEST(Uninit, IsCarriedFromLaunchToLaunch) {
  const auto reading = [](const std::string& member) {
    return run_file(R"(typedef struct { int set, unset; } Pair;
      kernel void make(global Pair* pairs) { Pair p; p.set = 1; pairs[get_global_id(0)] = p; }
      kernel void use(global const Pair* pairs, global int* out) { *out = pairs[1].)" +
                        member + "; }",
                    R"(
      buffers.pairs = { type = "int", shape = 4, fill = 0 }
      buffers.out = { type = "int", shape = 1 }
      launch = [{ kernel = "use", global = 1, args = ["pairs", "out"] }, { kernel = "make", global = 2, args = ["pairs"] },
                { kernel = "use", global = 1, args = ["pairs", "out"] }])");
  };
  EXPECT_THAT(reading("set").findings(), IsEmpty());
  EXPECT_THAT(reading("unset").finding().message, HasSubstr("pairs[1] (4 bytes at offset 4)"));
}

TEST(Uninit, TheHostDefinesJustWhatItWrites) {
  const auto backend = open_backend("emulator");
  const ProgramHandle program =
      backend->build({"k.cl", "kernel void k(global int* x) { x[get_global_id(0)] += 1; }"}).handle;
  const BufferHandle buffer = backend->create_buffer({"x", {{Scalar::I32}, {4}}});
  const std::array<std::byte, 4> zero{};
  for (const std::uint64_t element : {0, 3, 1}) backend->write(buffer, 4 * element, zero);
  const Launch launch{program, "k", {.global = {4, 1, 1}}, {BufferArgument{buffer}}};
  const Outcome first = backend->launch(launch);
  ASSERT_EQ(first.findings.size(), 1U);
  EXPECT_THAT(first.findings[0].message, HasSubstr("x[2]"));
  EXPECT_EQ(first.findings[0].count, 1U);
  EXPECT_THAT(backend->launch(launch).findings, IsEmpty());
}

TEST(Uninit, AtomicsNeedAStartingValue) {
  expect_twins(R"(kernel void k(global int* total, global int* out) {
      local int count;
      MEND(atomic_xchg(total, 0); count = 0);
      atomic_add(total, 1); // finding: uninitialized
      atomic_inc(&count);
      *out = count; // finding: uninitialized
      if (atomic_cmpxchg(&count, 1, 2) == 1) *out = 1; // finding: uninitialized
    })",
               "1", "total=int[1] out=int[1]");
}

TEST(Uninit, PassesThroughGenericPointersAndCollectives) {
  expect_twins(R"(void put(int* to, int* from) { *to = *from; } // finding: uninitialized
    kernel void k(global int* out, int one) {
      local int l[2], tile[2];
      int own MEND(= 0), spare;
      size_t i = get_local_id(0);
      put(one ? (int*)&l[i] : &spare, &own);
      put(one ? (int*)&out[i] : &spare, &l[i]);
      int value;
      if (EITHER(i == 0, true)) value = tile[i] = 1;
      out[i] = work_group_scan_exclusive_add(value) + work_group_broadcast(value, 0);
      out[i] = work_group_reduce_add(value); // finding: uninitialized
      barrier(CLK_LOCAL_MEM_FENCE);
      event_t e = async_work_group_copy(out + 2, tile, 2, 0); // finding: uninitialized
      wait_group_events(1, &e);
    })",
               "2/2", "out=int[4] one=1", kOpenCL3);
}

TEST(Uninit, PaddingIsCopiedSilently) {
  EXPECT_TRUE(as_marked(run_kernel(R"(typedef struct { char tag; float3 v; short s; } Item;
    Item make(int i) { Item item; item.tag = i; item.v.xy = (float2)(1); item.v.z = 2; item.s = 3; return item; }
    float total(Item item) { return item.tag + item.v.z + item.s; }
    kernel void k(global Item* items, global float3* vectors, global float* out) {
      local float3 staged[1];
      items[0] = make(1);
      staged[0] = items[0].v;
      event_t e = async_work_group_copy(vectors, staged, 1, 0);
      wait_group_events(1, &e);
      vectors[1] = vectors[0] * 2;
      *out = total(items[0]) + length(vectors[1]);
    })",
                                   "1", "items=uchar[48] vectors=float3[2] out=float[1]")));
}

TEST(Uninit, StoringAThreeVectorLeavesItsFourthLaneUnwritten) {
  expect_twins(R"(kernel void k(global int* x, global int* out) {
      ((global int3*)x)[0] = 1;
      ((global int3*)x)[1] = x[0];
      out[0] = x[EITHER(3, 2)]; // finding: uninitialized
      out[1] = x[EITHER(7, 6)]; // finding: uninitialized
    })",
               "1", "x=int[8] out=int[2]");
}

TEST(Checks, CanBeSwitchedOff) {
  const LaunchPlan plan = plan_for(
      "kernel void k(global int* x) {\n int u;\n *x = get_global_id(0);\n if (u) x[2] = 0;\n x[9] = 0; }",
      "2", "x=int[3]");
  const auto with = [&](const char* list) {
    return run_plan(plan, {.backend_options = {.checks = parse_checks(list)}}).findings();
  };
  EXPECT_THAT(with("memory"), ElementsAre("out-of-bounds at 5"));
  EXPECT_THAT(with("races"), ElementsAre("data-race at 3", "out-of-bounds at 5"));
  EXPECT_THAT(with("sync,uninit"), ElementsAre("uninitialized at 4", "out-of-bounds at 5"));
}

TEST(CheckNan, WarnsOnlyWhereTheValueIsMade) {
  const LaunchPlan plan = plan_for(R"(kernel void k(global float* out, float zero, float large) {
      float inf = 1 / zero; // finding: non-finite
      out[0] = inf - inf + NAN + nan(1u);
      out[1] = sqrt((float2)(4, zero - 2)).x; // finding: non-finite
      out[2] = large * large + 1; // finding: non-finite
      out[3] = (double)large * 1e30; // finding: non-finite
      out[4] = zero > 0 ? log(zero) : exp(-large);
    })",
                                   "1", "out=float[5] zero=0 large=1e30");
  EXPECT_THAT(run_plan(plan).findings(), IsEmpty());
  const KernelRun run = run_plan(plan, {.backend_options = {.checks = {.nan = true}}});
  EXPECT_TRUE(as_marked(run));
  EXPECT_EQ(run.report.count(Severity::Error), 0U);
  EXPECT_THAT(run.text(), AllOf(HasSubstr("this division makes an infinity from 1 and 0"),
                                HasSubstr("this call of sqrt makes a NaN from -2")));
}

}  // namespace
}  // namespace kernscope::core::test
