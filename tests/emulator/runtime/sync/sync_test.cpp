#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

const RunSettings kOneThread{.backend_options = {.threads = 1}};

TEST(Barrier, PrivateStateSurvivesInNestedLoopsAndHelpers) {
  const KernelRun run = run_kernel(R"(typedef struct { int sum; float3 v; } State;
    int from_neighbour(local int* slots, int value) {
      int lid = get_local_id(1) * 2 + get_local_id(0);
      slots[lid] = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      int got = slots[(lid + 1) % 4];
      barrier(CLK_LOCAL_MEM_FENCE);
      return got;
    }
    kernel void k(global int* out, int two) {
      local int slots[4];
      int id = get_global_id(1) * 2 + get_global_id(0), history[4];
      State state = {0, (float3)(id)};
      bool odd = id & 1;
      for (int i = 0; i < two; ++i)
        for (int j = 0; j < two; ++j) state.sum += history[two * i + j] = from_neighbour(slots, id + i);
      out[id] = 1000 * state.sum + 100 * history[id] + 10 * (int)state.v.z + odd;
    })",
                                   "2,2/2,2", "out=int[4] two=2");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(6100, 10211, 14420, 2131));
}

TEST(Barrier, OneHelperReachedByTwoCallsIsTwoBarriers) {
  const KernelRun run =
      run_kernel(R"(void meet() { barrier(CLK_LOCAL_MEM_FENCE); } // finding: barrier-divergence
    kernel void k() {
      if (get_local_id(0) == 0) meet();
      else meet();
    })",
                 "4/4", "");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.text(), AllOf(HasSubstr("only 1 of the group's 4"), HasSubstr(":3:"), HasSubstr(":4:")));
}

TEST(Barrier, TheSkippedOneIsBlamed) {
  EXPECT_TRUE(as_marked(run_kernel(R"(kernel void k() {
      if (get_local_id(0) > 1) barrier(CLK_LOCAL_MEM_FENCE); // finding: barrier-divergence
      barrier(CLK_GLOBAL_MEM_FENCE);
    })",
                                   "4/4", "")));
}

TEST(Spin, AWorkItemCanWaitForALaterOneOfItsGroup) {
  const KernelRun run = run_kernel(R"(kernel void k(global int* turn, global int* order) {
      int id = get_local_id(0);
      while (atomic_or(turn, 0) != 7 - id) {}
      order[id] = atomic_inc(turn);
      barrier(CLK_LOCAL_MEM_FENCE);
    })",
                                   "8/8", "turn=int[1]:fill=0 order=int[8]");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("order"), ElementsAre(7, 6, 5, 4, 3, 2, 1, 0));
}

TEST(Spin, GroupsCanAllWaitForEachOtherOnOneThread) {
  const KernelRun run = run_kernel(R"(kernel void k(global int* arrived, global int* seen) {
      local int count;
      if (get_local_id(0) == 0) atomic_inc(arrived);
      do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) count = atomic_or(arrived, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
      } while (count < get_num_groups(0));
      seen[get_global_id(0)] = count;
    })",
                                   "400/4", "arrived=int[1]:fill=0 seen=int[400]", kOneThread);
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("seen"), Each(100));
}

TEST(Hang, ADeadlockNeedsNoTimeLimit) {
  const KernelRun run = run_kernel(R"(kernel void k(global int* flag) {
      if (get_local_id(0) == 1)
        while (atomic_cmpxchg(flag, 1, 2) != 1) {} // finding: hang
      barrier(CLK_LOCAL_MEM_FENCE);
    })",
                                   "12/4", "flag=int[1]:fill=0");
  EXPECT_TRUE(as_marked(run));
  EXPECT_FALSE(run.completed);
  EXPECT_THAT(run.text(),
              AllOf(HasSubstr("deadlock: 3 work-items"), HasSubstr("waiting at this barrier: 9 work-items")));
}

TEST(Hang, AWaitThatGivesUpIsNoDeadlock) {
  const KernelRun run = run_kernel(R"(kernel void k(global int* flag, global int* tries) {
      int n = 0;
      while (atomic_or(flag, 0) == 0 && n < 20000000) ++n;
      *tries = n;
    })",
                                   "1", "flag=int[1]:fill=0 tries=int[1]");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("tries"), ElementsAre(20000000));
}

TEST(Hang, TheTimeLimitStopsEveryKindOfLoop) {
  for (const std::string loop :
       {"for (;;) {}", "while (1) barrier(CLK_LOCAL_MEM_FENCE);", "for (uchar i = 0; i < 300; ++i) {}",
        "again: goto again;", "if (n) goto b; a: n++; b: n--; goto a;",
        "for (int i = 1; i > 0 || n; i += 2) {}",
        "for (int a = 0; a < 999; ++a) for (int b = 0; b < 999; ++b) for (int c = 0; c < 999; ++c) "
        "for (int d = 0; d < 999; ++d) x[get_global_id(0)] *= 3;"}) {
    const KernelRun run = run_kernel("kernel void k(global int* x, int n) {\n" + loop + "\n}", "64/8",
                                     "x=int[64]:fill=1 n=1", {.timeout = 0.5});
    EXPECT_THAT(run.findings(), ElementsAre(testing::StartsWith("hang at"))) << loop;
    EXPECT_THAT(run.finding().message, HasSubstr("time limit"));
  }
}

TEST(AsyncCopy, StridesApplyToTheGlobalSide) {
  const KernelRun run = run_kernel(R"(kernel void k(global const short3* in, global short3* out) {
      local short3 tile[2];
      event_t events[2] = {async_work_group_strided_copy(tile, in, 1, 2, 0), async_work_group_strided_copy(tile + 1, in + 2, 1, 9, 0)};
      wait_group_events(2, events);
      events[0] = async_work_group_strided_copy(out, tile, 2, 2, 0);
      wait_group_events(1, events);
    })",
                                   "4/4", "in=short3[3]:iota out=short3[3]:fill=-1");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<short>("out"), ElementsAre(0, 1, 2, 3, -1, -1, -1, -1, 8, 9, 10, 11));
}

TEST(AsyncCopy, MisuseIsFound) {
  const auto check = [](const std::string& body) {
    return as_marked(
        run_kernel("kernel void k(global int* x) { local int t[4]; event_t e = 0;\n" + body + "\n}", "4/4",
                   "x=int[4]:iota"));
  };
  EXPECT_TRUE(check("async_work_group_copy(t, x, 4, 0); // finding: collective-misuse"));
  EXPECT_TRUE(
      check("if (get_local_id(0)) e = async_work_group_copy(t, x, 4, 0); // finding: "
            "collective-misuse\nwait_group_events(1, &e);"));
  EXPECT_TRUE(
      check("e = async_work_group_copy(t, x, 4, 0);\nif (get_local_id(0)) wait_group_events(1, &e); // "
            "finding: collective-misuse"));
  EXPECT_TRUE(
      check("e = async_work_group_copy(t - 2, x, (size_t)-1, 0); // finding: "
            "out-of-bounds\nwait_group_events(1, &e);"));
}

TEST(WorkGroupFunctions, CombineInLinearOrder) {
  const KernelRun run = run_kernel(R"(kernel void k(global int8* out) {
      int id = get_local_linear_id(), value = id - 1;
      out[id] = (int8)(work_group_reduce_add(value), work_group_scan_inclusive_add(value), work_group_scan_exclusive_min(value),
                       work_group_reduce_max((uint)value), work_group_broadcast(value, 1, 1), work_group_all(value),
                       work_group_any(value), 2 * work_group_scan_exclusive_add(0.5f));
    })",
                                   "2,2/2,2", "out=i32x8[4]", kOpenCL3);
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"),
              ElementsAre(2, -1, INT32_MAX, -1, 2, 0, 1, 0, 2, -1, -1, -1, 2, 0, 1, 1,  //
                          2, 0, -1, -1, 2, 0, 1, 2, 2, 2, -1, -1, 2, 0, 1, 3));
}

}  // namespace
}  // namespace kernscope::core::test
