#include <fmt/format.h>
#include <rapidcheck.h>

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

TEST(Bounds, AFindingNamesElementSizeAndWorkItems) {
  const KernelRun run = run_kernel(R"(kernel void k(global float* sums) {
    sums[get_global_id(0)] = 1; // finding: out-of-bounds
  })",
                                   "1048576/256", "sums=float[1024]");
  ASSERT_TRUE(as_marked(run));
  const Finding finding = run.finding();
  EXPECT_EQ(finding.message, "writes sums[1024], which has 1024 floats");
  EXPECT_EQ(finding.where.column, 28U);
  EXPECT_EQ(finding.count, 1048576U - 1024);
  EXPECT_EQ(finding.work_items, finding.count);
  EXPECT_EQ(finding.work_item, (Size3{1024, 0, 0}));
  EXPECT_EQ(finding.group, (Size3{4, 0, 0}));
}

TEST(Bounds, BadReadsGiveZeroAndBadWritesAreDropped) {
  const KernelRun run = run_kernel(R"(typedef struct { int a, b; } Pair;
    kernel void k(global int* x, global Pair* pairs) {
      x[0] = x[4] + 7; // finding: out-of-bounds
      vstore2((int2)(9), 0, x + 3); // finding: out-of-bounds
      x[1] = atomic_add(x - 1, 5); // finding: out-of-bounds
      pairs[0] = pairs[1]; // finding: out-of-bounds
    })",
                                   "1", "x=int[4]:fill=1 pairs=int[3]:fill=1");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("x"), ElementsAre(7, 0, 1, 1));
  EXPECT_THAT(run.values<int>("pairs"), ElementsAre(0, 0, 1));
}

TEST(Bounds, ConstantIndicesAreNotOptimisedAway) {
  EXPECT_TRUE(as_marked(run_kernel(R"(constant int table[2] = {1, 2};
    kernel void k(global int* out) {
      int own[2] = {0, 0}, scalar = 1;
      local int shared[2];
      out[0] = table[2]; // finding: out-of-bounds
      own[2] = 1; // finding: out-of-bounds
      shared[-1] = 1; // finding: out-of-bounds
      out[1] = (&scalar)[1]; // finding: out-of-bounds
      out[2] = *(long*)&scalar; // finding: out-of-bounds
      int unused = out[99]; // finding: out-of-bounds
      out[3] = "abc"[5]; // finding: out-of-bounds
    })",
                                   "1", "out=int[4]")));
}

TEST(Bounds, AMultiDimensionalArrayHasTheBoundsOfTheWhole) {
  const KernelRun run = run_kernel(R"(kernel void k(int four) {
    local float tile[4][4];
    tile[0][four + 3] = 1;
    tile[four][1] = 1; // finding: out-of-bounds
  })",
                                   "1", "four=4");
  EXPECT_TRUE(as_marked(run));
  EXPECT_EQ(run.finding().message, "writes tile[4][1], which has 4x4 floats");
}

TEST(Bounds, MemberArraysHaveTheirOwnInEverySpace) {
  const KernelRun run = run_kernel(R"(typedef struct { int first[2]; int grid[2][2]; int last; } Inner;
    typedef struct { Inner items[2]; Inner spare; } Outer;
    constant Inner fixed = {{1, 2}};
    void clear(global int* p, int i) { p[i] = 0; } // finding: out-of-bounds
    kernel void k(global Outer* g, int two) {
      local Inner l;
      Inner own = {};
      l.first[two] = 1; // finding: out-of-bounds
      own.grid[0][two - 3] = 1; // finding: out-of-bounds
      own.grid[0][two + 1] = 1;
      g->spare.last = fixed.first[two]; // finding: out-of-bounds
      g->items[two].first[0] = 1; // finding: out-of-bounds
      g->items[1].first[two] = 1; // finding: out-of-bounds
      clear(g->spare.first, two);
      for (global int* p = g->spare.first; p <= g->spare.first + two; ++p) *p = 0; // finding: out-of-bounds
      global int* either = two > 1 ? (global int*)g : g->spare.first;
      either[9] = 1;
    })",
                                   "1", "g=int[21] two=2");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.text(),
              HasSubstr("writes items[2] (4 bytes at offset 0), which has 2 Inners (a member of g[0])"));
}

TEST(Bounds, TrailingArraysAndUnionsReachTheBuffersEnd) {
  EXPECT_TRUE(as_marked(run_kernel(R"(typedef struct { long n; char data[1]; } Packet;
    typedef union { int small[1]; int large[4]; } Overlay;
    kernel void k(global Packet* p, global Overlay* u, int n) {
      p->data[n - 1] = 1;
      p->data[n] = 1; // finding: out-of-bounds
      p->data[-1] = 1; // finding: out-of-bounds
      u->small[3] = 1;
    })",
                                   "1", "p=char[48] u=int[4] n=40")));
}

TEST(Bounds, PointersKeepTheirObjectThroughMemoryAndIntegers) {
  const KernelRun run = run_kernel(R"(kernel void k(global int* a, global int* b, int one) {
      global int* both[2] = {a, b};
      both[one][3] = 5;
      both[one][-1] = 1; // finding: out-of-bounds
      *(global int*)((ulong)a + 4) = 6;
      *(global int*)((ulong)a + 400000) = 1; // finding: out-of-bounds
      int x[2] = {1, 2}, y[3] = {3, 4, 5};
      int* own[2] = {x, y};
      a[0] = own[one][2];
      own[one - 1][2] = 1; // finding: out-of-bounds
    })",
                                   "1", "a=int[2]:fill=0 b=int[4]:fill=0 one=1");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.text(),
              AllOf(HasSubstr("b[-1]"), HasSubstr("a[100000]"), HasSubstr("x[2], which has 2 ints")));
  EXPECT_THAT(run.values<int>("a"), ElementsAre(5, 6));
  EXPECT_THAT(run.values<int>("b"), ElementsAre(0, 0, 0, 5));
}

TEST(Bounds, SwappedPointersAreFollowedAcrossBarriers) {
  const KernelRun run = run_kernel(R"(kernel void k(local int* large, local int* small) {
      local int *from = large, *to = small;
      for (int round = 0; round < 3; ++round) {
        from[get_local_id(0)] = round; // finding: out-of-bounds
        barrier(CLK_LOCAL_MEM_FENCE);
        local int* old = from; from = to; to = old;
      }
    })",
                                   "4/4", "large=local:16 small=local:12");
  EXPECT_TRUE(as_marked(run));
  EXPECT_EQ(run.finding().message, "writes small[3], which has 3 ints");
  EXPECT_EQ(run.finding().count, 1U);
}

TEST(Bounds, BuiltinsAreBlamedOnTheirCall) {
  EXPECT_TRUE(as_marked(run_kernel(R"(kernel void k(global float* x, global half* h, int n) {
      x[0] = fract(1.5f, x + n); // finding: out-of-bounds
      x[1] = vload_half(n, h); // finding: out-of-bounds
      vstore_half3_rtz((float3)(1), 1, h); // finding: out-of-bounds
      x[2] = vloada_half2(0, h + 1).x; // finding: misaligned
      float4 v = 1;
      x[3] = v[n]; // finding: out-of-bounds
      printf("%s", (constant char*)(ulong)n); // finding: invalid-pointer
    })",
                                   "1", "x=float[4] h=half[4]:fill=0 n=4")));
}

TEST(Bounds, CallsAreListedInnermostFirst) {
  const KernelRun run = run_kernel(R"(int inner(global int* p) { return p[1]; } // finding: out-of-bounds
    int outer(global int* p) { return inner(p); }
    kernel void k(global int* x) { *x = outer(x) + inner(x); })",
                                   "1", "x=int[1]");
  ASSERT_TRUE(as_marked(run));
  const Finding finding = run.finding();
  EXPECT_EQ(finding.count, 2U);
  EXPECT_EQ(finding.work_items, 1U);
  ASSERT_EQ(finding.related.size(), 2U);
  EXPECT_EQ(finding.related[0].where.line, 2U);
  EXPECT_EQ(finding.related[1].message, "in 'outer', called from here");
}

TEST(Bounds, AgreeWithArithmeticForAnyOffsetAndWidth) {
  EXPECT_TRUE(rc::check([] {
    const int size = *rc::gen::inRange(1, 40);
    const int width = *rc::gen::element(2, 3, 16);
    const std::int64_t start =
        *rc::gen::oneOf(rc::gen::inRange<std::int64_t>(-20, 40), rc::gen::arbitrary<std::int64_t>());
    const KernelRun run = run_kernel(
        fmt::format("kernel void k(global char* x, long at) {{ vstore{0}((char{0})(1), 0, x + at); }}",
                    width),
        "1", fmt::format("x=char[{}] at={}", size, start));
    const bool inside = start >= 0 && start <= size - width;
    return run.report.findings.empty() == inside &&
           std::ranges::count(run.values<char>("x"), 1) == (inside ? width : 0);
  }));
}

TEST(Pointers, NullAndWildOnesAreInvalid) {
  const KernelRun run = run_kernel(R"(kernel void k(global int* out, ulong bits) {
      global int* none = 0;
      none[2] = 1; // finding: invalid-pointer
      *(global int*)0x7ffff7dd0000 = 1; // finding: invalid-pointer
      *out = *(local int*)bits; // finding: invalid-pointer
      *(volatile int*)0 = 1; // finding: invalid-pointer
    })",
                                   "1", "out=int[1] bits=0xdeadbeefdeadbee0");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.text(),
              AllOf(HasSubstr("address 0x8 through a null pointer"), HasSubstr("a wild pointer")));
}

TEST(Access, RestrictionsAreEnforcedButComponentStoresDoNotRead) {
  const KernelRun run = run_file(R"(constant int fixed[1] = {1};
    kernel void k(global int* in, global int4* out, constant int* table) {
      out->y = in[0];
      out->wz = (int2)(8, 9);
      in[0] = 1; // finding: access-violation
      int peek = out->y; // finding: access-violation
      atomic_inc((global int*)out); // finding: access-violation
      *(global int*)(ulong)fixed = 2; // finding: access-violation
    })",
                                 R"(buffers.in = { type = "int", shape = 1, fill = 7, access = "read-only" }
    buffers.out = { type = "int4", shape = 1, fill = 0, access = "write-only" }
    launch = [{ kernel = "k", global = 1, args = ["in", "out", "in"] }])");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(0, 7, 9, 8));
}

TEST(Alignment, MisalignedAccessesAreCarriedOut) {
  const KernelRun run = run_kernel(R"(typedef struct __attribute__((packed)) { char tag; int value; } Packed;
    kernel void k(global uchar* x) {
      *(global int*)(x + 1) = 0x01010101; // finding: misaligned
      atomic_add((global int*)(x + 62), 0x02020202); // finding: misaligned
      ((global Packed*)(x + 8))->value = 3;
    })",
                                   "1", "x=uchar[128]:fill=0");
  EXPECT_TRUE(as_marked(run));
  const auto x = run.values<std::uint8_t>("x");
  EXPECT_THAT((std::vector{x[1], x[4], x[9], x[62], x[65]}), ElementsAre(1, 1, 3, 2, 2));
}

TEST(Alignment, ACastDemandsThatOfItsOwnType) {
  EXPECT_TRUE(as_marked(run_kernel(R"(typedef struct { float x, y, z, w, extra; } Point;
    typedef float4 loose __attribute__((aligned(4)));
    kernel void k(global Point* points, int one) {
      local float tile[2][5];
      float own[8];
      *(local float4*)&tile[0][0] = 1;
      *(local float4*)&tile[one][0] = 1; // finding: misaligned
      ((float2*)(own + one))[0] = 1; // finding: misaligned
      *(global float4*)&points[one].x = 1; // finding: misaligned
      *(global loose*)&points[one].x = 1;
    })",
                                   "1", "points=float[10] one=1")));
}

TEST(Bounds, AVariableComponentTouchesOnlyItself) {
  const KernelRun run = run_kernel(R"(kernel void k(global int4* v, global int3* w, global int* out) {
      int i = get_global_id(0);
      v[0][i] = i;
      out[i] = v[0][i];
      w[0][i] = 1; // finding: out-of-bounds
      out[i] += w[0][i]; // finding: out-of-bounds
    })",
                                   "4/2", "v=int4[1] w=int3[1] out=int[4]");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(1, 2, 3, 3));
}

TEST(Division, ByZeroWarnsAndOverflowWraps) {
  const KernelRun run = run_kernel(R"(kernel void k(global int* out, int lowest, int minus_one, int zero) {
      out[0] = lowest / minus_one;
      out[1] = lowest % minus_one;
      out[2] = 7 / zero; // finding: division-by-zero
      out[3] = lowest % 0; // finding: division-by-zero
      vstore2((int2)(8, 9) / (int2)(2, zero), 2, out); // finding: division-by-zero
      out[6] = (long)LONG_MIN / (long)minus_one == LONG_MIN;
    })",
                                   "1", "out=int[7] lowest=-2147483648 minus_one=-1 zero=0");
  EXPECT_TRUE(as_marked(run));
  EXPECT_EQ(run.report.count(Severity::Error), 0U);
  EXPECT_THAT(run.values<int>("out"), ElementsAre(INT32_MIN, 0, 0, 0, 4, 0, 1));
}

TEST(Trap, AbandonsOnlyItsGroup) {
  const KernelRun run = run_kernel(R"(kernel void k(global int* out) {
      if (get_global_id(0) == 1) __builtin_trap(); // finding: trap
      if (get_global_id(0) == 5) __builtin_unreachable(); // finding: trap
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = 1;
    })",
                                   "6/2", "out=int[6]:fill=0");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(0, 0, 1, 1, 0, 0));
}

}  // namespace
}  // namespace kernscope::core::test
