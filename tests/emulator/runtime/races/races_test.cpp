#include <fmt/format.h>

#include "tests/support/twins.hpp"

namespace kernscope::core::test {
namespace {

TEST(Races, AMissingBarrierNamesBothAccesses) {
  const KernelRun run = expect_twins(R"(kernel void k(global int* out) {
      local int tile[4];
      tile[get_local_id(0)] = 1; // finding: data-race
      MEND(barrier(CLK_LOCAL_MEM_FENCE));
      if (get_local_id(0) == 3) out[0] = tile[1];
    })",
                                     "4/4", "out=int[1]");
  const Finding race = run.finding();
  EXPECT_EQ(race.message,
            "work-item 1 writes tile[1], and work-item 3 reads it; no barrier between lines 3 and 5");
  EXPECT_EQ(race.work_item, (Size3{1, 0, 0}));
  ASSERT_EQ(race.related.size(), 1U);
  EXPECT_EQ(race.related[0].where.line, 5U);
}

TEST(Races, ABarrierOrdersOnlyTheSpacesThatItNames) {
  EXPECT_THAT(expect_twins(R"(kernel void k(global int* x, global int* out) {
      x[get_local_id(0)] = 1; // finding: data-race
      barrier(CLK_LOCAL_MEM_FENCE MEND(| CLK_GLOBAL_MEM_FENCE));
      out[get_local_id(0)] = x[3 - get_local_id(0)];
    })",
                           "4/4", "x=int[4] out=int[4]")
                  .text(),
              HasSubstr("the barrier on line 3 fences only local memory"));
  EXPECT_THAT(expect_twins(R"(kernel void k(local int* x, global int* out, uint flags) {
      x[get_local_id(0)] = 1; // finding: data-race
      barrier(flags MEND(- 1));
      out[get_local_id(0)] = x[3 - get_local_id(0)];
    })",
                           "4/4", "x=local:16 out=int[4] flags=2")
                  .text(),
              HasSubstr("the barrier on line 3 fences only global memory"));
}

TEST(Races, AreExactToTheByteAndTheLane) {
  expect_twins(R"(kernel void k(global uchar* bytes, global float4* v, global float* out) {
      size_t i = get_global_id(0);
      vstore3((uchar3)(i), 0, bytes + i * (2 MEND(+ 1))); // finding: data-race
      if (i == 0) v->xz = (float2)(1); // finding: data-race
      if (i == 1) v->y = 2;
      if (i == 2) out[0] = v->w;
      if (i == 3) out[1] = EITHER(v->zw.x, v->zw.y);
    })",
               "4/1", "bytes=uchar[12] v=float4[1]:fill=0 out=float[2]");
}

TEST(Races, AreFoundThroughAliasedArgumentsAndStoredPointers) {
  const std::string source = R"(kernel void k(global const int* in, global int* out) {
      out[get_global_id(0)] = in[get_global_id(0) ^ 1];
    })";
  const auto with = [&](const std::string& arguments) {
    return run_file(
        source,
        "buffers.a = { type = 'int', shape = 4, iota = 0 }\nbuffers.b = { type = 'int', shape = 4 }\n"
        "launch = [{ kernel = 'k', global = 2, args = " +
            arguments + " }]");
  };
  EXPECT_THAT(with("['a', 'a']").findings(), ElementsAre("data-race at 2"));
  EXPECT_THAT(with("['a', 'b']").findings(), IsEmpty());
  EXPECT_THAT(with("['a', { buffer = 'a', offset = 8 }]").findings(), IsEmpty());
  expect_twins(R"(kernel void k(global int* x, global int* y, int zero) {
      global int* table[2] = {x, y};
      size_t i = get_global_id(0);
      y[i] = x[EITHER(0, i)];
      table[zero][i] = i; // finding: data-race
    })",
               "4/2", "x=int[4]:fill=0 y=int[4] zero=0");
}

TEST(Races, WholeStructsAndProgramVariablesRaceToo) {
  expect_twins(R"(typedef struct { int a; char b; } Pair;
    global int counter;
    kernel void k(global Pair* pairs) {
      size_t i = get_global_id(0);
      pairs[2 * i] = pairs[EITHER(2 - 2 * i, 1)]; // finding: data-race
      EITHER(counter++, atomic_inc(&counter)); // finding: data-race
    })",
               "2/1", "pairs=int[6]:iota", kOpenCL3);
}

TEST(Races, WritesOfTheSameValueAreAWarningUnlessOneInstructionMakesThem) {
  const auto writing = [](const std::string& value, const std::string& more, bool is_strict = false) {
    return run_kernel("kernel void k(global int2* flag) { *flag = " + value + ";\n" + more + " }", "64/8",
                      "flag=int2[1]", {.backend_options = {.checks = {.strict = is_strict}}});
  };
  EXPECT_EQ(writing("(int2)(1, 2)", "").text(), "");
  EXPECT_EQ(writing("(int2)(1, get_global_id(0) / 64)", "").text(), "");
  EXPECT_THAT(writing("(int2)(1, 2)", "", true).finding().message, HasSubstr("the same value"));
  const Finding twice = writing("(int2)(1, 2)", "flag->y = 2;").finding();
  EXPECT_EQ(twice.severity, Severity::Warning);
  EXPECT_THAT(twice.message, HasSubstr("the same value"));
  EXPECT_EQ(writing("(int2)(1, get_global_id(0) == 50)", "").finding().severity, Severity::Error);
}

TEST(Races, TheScreenedRunLeavesNoTrace) {
  const KernelRun run =
      run_kernel(R"(kernel void k(global int* x, global int* count, global int* fresh, global int* last) {
      size_t i = get_global_id(0);
      x[i] += 1;
      atomic_inc(count);
      if (i == 0) printf("once");
      if (i == 1) x[1] += fresh[1] * 0; // finding: uninitialized
      fresh[i] = 1;
      if (i % 4096 == 4095) *last = i; // finding: data-race
    })",
                 "16384/64", "x=int[16384]:fill=0 count=int[1]:fill=0 fresh=int[16384] last=int[1]",
                 {.backend_options = {.threads = 4}});
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("x"), Each(1));
  EXPECT_THAT(run.values<int>("count"), ElementsAre(16384));
  EXPECT_EQ(run.report.launches.at(0).output, "once");
}

TEST(Races, OneBetweenTwoOfManyGroupsIsFoundOnAnyNumberOfThreads) {
  const std::string source = R"(kernel void k(global int* x) {
      x[get_global_id(0) == 99999 ? 7 : get_global_id(0)] = get_global_id(0); // finding: data-race
    })";
  const LaunchPlan plan = plan_for(source, "100000/50", "x=int[100000]");
  const KernelRun first = run_plan(plan, {.backend_options = {.threads = 1}});
  EXPECT_TRUE(as_marked(first));
  EXPECT_THAT(first.text(),
              HasSubstr("work-item 99999 of group 1999 writes x[7], and work-item 7 of group 0"));
  for (const unsigned threads : {2, 3, 16})
    EXPECT_EQ(run_plan(plan, {.backend_options = {.threads = threads}}).text(), first.text());
}

TEST(Races, LaunchesAreOrdered) {
  EXPECT_TRUE(as_marked(
      run_file("kernel void k(global int* x, int shift) { x[(get_global_id(0) + shift) % 8] += 1; }", R"(
    buffers.x = { type = "int", shape = 8, fill = 0 }
    launch = [{ kernel = "k", global = 8, local = 2, args = ["x", 0] }, { kernel = "k", global = 8, local = 4, args = ["x", 3], repeat = 2 }]
    expect.x = { fill = 3 })")));
}

TEST(Synchronisation, ALockNeedsItsFence) {
  const KernelRun run = expect_twins(R"(kernel void k(global int* lock, global int* total) {
      while (atomic_cmpxchg(lock, 0, 1) != 0) {}
      *total += 1; // finding: data-race
      MEND(mem_fence(CLK_GLOBAL_MEM_FENCE));
      atomic_xchg(lock, 0);
    })",
                                     "20000/100", "lock=int[1]:fill=0 total=int[1]:fill=0");
  EXPECT_THAT(run.values<int>("total"), ElementsAre(20000));
}

TEST(Synchronisation, C11LocksNeedTheirOrderAndScope) {
  const auto lock = [](const std::string& taking, const std::string& leaving) {
    // An atomic that does not reach the other groups races too.
    const auto mark = [](const std::string& how) {
      return how.find("scope") != std::string::npos ? "// finding: data-race" : "";
    };
    expect_twins(fmt::format(R"(kernel void k(global atomic_int* lock, global int* total) {{
      while (atomic_exchange_explicit(lock, 1, {})) {{}} {}
      *total += 1; // finding: data-race
      atomic_store_explicit(lock, 0, {}); {}
    }})",
                             taking, mark(taking), leaving, mark(taking + leaving)),
                 "2000/10", "lock=int[1]:fill=0 total=int[1]:fill=0", kOpenCL3);
  };
  lock("EITHER(memory_order_relaxed, memory_order_acquire)", "memory_order_release");
  lock("memory_order_acquire", "EITHER(memory_order_relaxed, memory_order_seq_cst)");
  lock("memory_order_acquire, EITHER(memory_scope_work_group, memory_scope_device)", "memory_order_release");
  lock("memory_order_acquire",
       "memory_order_release, EITHER(memory_scope_work_group, memory_scope_all_devices)");
}

TEST(Synchronisation, AGroupScopeIsEnoughWithinAGroup) {
  expect_twins(R"(kernel void k(global atomic_int* flag, global int* data) {
      local atomic_int ready;
      local int shared;
      if (get_local_id(0) == 0) atomic_init(&ready, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 1) {
        data[0] = 1;
        atomic_store_explicit(flag, 1, memory_order_release, memory_scope_work_group);
        shared = 2; // finding: data-race
        MEND(atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_release, memory_scope_work_group));
        atomic_store_explicit(&ready, 1, memory_order_relaxed);
      } else {
        while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_work_group)) {}
        while (!atomic_load_explicit(&ready, memory_order_acquire)) {}
        data[1] = data[0] + shared;
      }
    })",
               "2/2", "flag=int[1]:fill=0 data=int[2]", kOpenCL3);
}

TEST(Synchronisation, APolledVolatileIsAtomicButNotByOpenCLsLetter) {
  const std::string source = R"(kernel void k(volatile global int* flag) {
      if (get_global_id(0) == 1) atomic_xchg(flag, 1); // finding: data-race
      else while (EITHER(*flag, atomic_or(flag, 0)) == 0) {}
    })";
  expect_twins(source, "2/1", "flag=int[1]:fill=0", {.backend_options = {.checks = {.strict = true}}});
  EXPECT_EQ(run_kernel(source, "2/1", "flag=int[1]:fill=0", {.options = "-DEITHER(a,b)=a"}).text(), "");
}

TEST(Synchronisation, WaitingOnAPlainFlagIsARaceAndNoHang) {
  expect_twins(R"(kernel void k() {
      local int flag;
      if (get_local_id(0) == 0) flag = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 3) atomic_xchg(&flag, 1); // finding: data-race
      while (!EITHER(flag, atomic_or(&flag, 0))) {}
    })",
               "4/4", "");
}

TEST(Synchronisation, AnAtomicCannotAcquireItsOwnStartingValue) {
  expect_twins(R"(kernel void k() {
      local atomic_int count;
      if (get_local_id(0) == 0) atomic_init(&count, 0); // finding: data-race
      MEND(barrier(CLK_LOCAL_MEM_FENCE));
      atomic_fetch_add(&count, 1);
    })",
               "4/4", "", kOpenCL3);
}

TEST(Synchronisation, TheLastGroupMayReadAllAndResetTheCounter) {
  for (const char* publish :
       {"MEND(mem_fence(CLK_GLOBAL_MEM_FENCE)); barrier(CLK_GLOBAL_MEM_FENCE);",
        "MEND(barrier(CLK_GLOBAL_MEM_FENCE)); mem_fence(CLK_GLOBAL_MEM_FENCE);",
        "work_group_barrier(CLK_GLOBAL_MEM_FENCE, EITHER(memory_scope_work_group, memory_scope_device));"}) {
    const KernelRun run =
        expect_twins(fmt::format(R"(kernel void k(global int* parts, global int* done, global int* total) {{
      local int is_last;
      parts[get_global_id(0)] = 1; // finding: data-race
      {}
      if (get_local_id(0) == 0) is_last = atomic_inc(done) == get_num_groups(0) - 1;
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      if (!is_last) return;
      for (size_t i = get_local_id(0); i < get_global_size(0); i += get_local_size(0)) atomic_add(total, parts[i]);
      MEND(if (get_local_id(0) == 1) *done = 0);
    }})",
                                 publish),
                     "8192/4", "parts=int[8192] done=int[1]:fill=0 total=int[1]:fill=0", kOpenCL3);
    EXPECT_THAT(run.values<int>("total"), ElementsAre(8192));
  }
}

TEST(Synchronisation, IsTransitiveAlongAChainOfGroups) {
  expect_twins(R"(kernel void k(global int* ready, global int* values) {
      size_t g = get_group_id(0);
      if (g > 0) while (!atomic_or(&ready[g - 1], 0)) {}
      values[g] = g ? values[0] + values[g - 1] : 1; // finding: data-race
      if (EITHER(g != 0, true)) mem_fence(CLK_GLOBAL_MEM_FENCE);
      atomic_xchg(&ready[g], 1);
    })",
               "300/1", "ready=int[300]:fill=0 values=int[300]");
}

TEST(AsyncCopyRaces, TheWaitOrdersTheCopyAndNothingElse) {
  const auto twins = [](const std::string& body) {
    return expect_twins(
               "kernel void k(global int* in, global int* out) { local int t[4]; size_t i = get_local_id(0); "
               "event_t e;\n" +
                   body + "\n}",
               "4/4", "in=int[4]:iota out=int[4]")
        .text();
  };
  EXPECT_THAT(twins(R"(e = async_work_group_copy(t, in, 4, 0); // finding: data-race
      EITHER(barrier(CLK_LOCAL_MEM_FENCE), wait_group_events(1, &e));
      out[i] = t[i];
      wait_group_events(1, &e);)"),
              HasSubstr("no wait_group_events for the copy on line 2"));
  twins(R"(t[i] = 1; // finding: data-race
      MEND(barrier(CLK_LOCAL_MEM_FENCE));
      e = async_work_group_copy(out, t, 4, 0);
      wait_group_events(1, &e);)");
  twins(R"(for (int round = 0; round < 2; ++round) {
        e = async_work_group_copy(t, in, 4, 0); // finding: data-race
        wait_group_events(1, &e);
        out[i] = t[3 - i];
        MEND(barrier(CLK_LOCAL_MEM_FENCE));
      })");
  expect_twins(R"(kernel void k(global int* out) {
      local int t[2];
      t[get_local_id(0)] = get_global_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      event_t e = async_work_group_copy(out + get_group_id(0) * EITHER(1, 2), t, 2, 0); // finding: data-race
      wait_group_events(1, &e);
    })",
               "4/2", "out=int[4]");
}

TEST(AsyncCopyRaces, CopiesInFlightRaceWithEachOther) {
  expect_twins(R"(kernel void k(global int* in, global int* out) {
      local int t[4];
      event_t first = async_work_group_copy(t, in, 4, 0); // finding: data-race
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      MEND(wait_group_events(1, &first));
      event_t second = async_work_group_copy(out, t, 4, 0);
      wait_group_events(1, &first);
      wait_group_events(1, &second);
    })",
               "4/4", "in=int[4]:iota out=int[4]");
}

TEST(AsyncCopyRaces, AFinishedReadDoesNotHideAnotherStillInFlight) {
  expect_twins(R"(kernel void k(global int* a, global int* b) {
      local int t[4];
      t[get_local_id(0)] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      event_t first = async_work_group_copy(a, t, 4, 0), second = async_work_group_copy(b, t, 4, 0);
      wait_group_events(1, &first);
      MEND(wait_group_events(1, &second));
      t[get_local_id(0)] = 2; // finding: data-race
      wait_group_events(1, &second);
    })",
               "4/4", "a=int[4] b=int[4]");
}

TEST(Seed, ShufflesRepeatablyAndKeepsTheFindings) {
  const LaunchPlan plan = plan_for(R"(kernel void k(global int* order, global int* next) {
      order[(*next)++] = get_global_id(0);
    })",
                                   "35/7", "order=int[35] next=int[1]:fill=0");
  const auto order_for = [&](std::optional<std::uint64_t> seed) {
    const KernelRun run = run_plan(plan, {.backend_options = {.seed = seed}});
    EXPECT_THAT(run.findings(), ElementsAre("data-race at 2"));
    return run.values<int>("order");
  };
  EXPECT_EQ(order_for(1), order_for(1));
  EXPECT_NE(order_for(1), order_for(2));
  EXPECT_THAT(order_for(1), testing::UnorderedElementsAreArray(order_for(std::nullopt)));
  const std::vector<int> order = order_for(3);
  EXPECT_FALSE(std::ranges::is_sorted(order, {}, [](int id) { return id / 7; }));
  EXPECT_FALSE(std::is_sorted(order.begin(), order.begin() + 7));
}

}  // namespace
}  // namespace kernscope::core::test
