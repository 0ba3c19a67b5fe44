#include <fmt/format.h>

#include "model/launch_file/launch_file.hpp"
#include "model/support/language.hpp"
#include "tests/emulator/debugger/debugged.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

class DebuggedFault : public testing::TestWithParam<std::string> {};

std::vector<std::string> faulty_cases() {
  std::vector<std::string> names;
  for (const std::string folder : {"opencl", "cuda"}) {
    for (const auto& entry : std::filesystem::directory_iterator(project_file("tests/cases/" + folder))) {
      const std::filesystem::path name = entry.path().filename();
      if (name.extension() == ".toml" && !name.string().starts_with("clean")) names.push_back(folder / name);
    }
  }
  std::ranges::sort(names);
  return names;
}

TEST_P(DebuggedFault, StopsAtItsLineWithTheCulpritInFocus) {
  const LaunchPlan plan = read_launch_file(project_file("tests/cases/" + GetParam()));
  if (language_of(plan.source.path) == Language::CudaCpp) SKIP_WITHOUT_NVRTC();
  const Debugged debugged(plan);
  ASSERT_EQ(debugged.go(Motion::Continue).reason, Reason::Finding);
  const Finding finding = debugged->findings().at(0);
  std::vector<std::string> marks = marks_in(plan.source.text);
  std::ranges::copy(marks_in(plan.source.text, "also"), std::back_inserter(marks));
  EXPECT_THAT(marks, Contains(fmt::format("{} at {}", name_of(finding.kind), finding.where.line)));
  if (!finding.work_item) return;
  ASSERT_TRUE(debugged->focus());
  // A shuffle from outside its mask is a fault only where some thread uses the value.
  if (const auto use = std::ranges::find(finding.related, "it is used here", &Note::message);
      use != finding.related.end()) {
    EXPECT_EQ(debugged.line(), use->where.line);
    return;
  }
  EXPECT_EQ(debugged->launches()[debugged->run().launch].item_at(*finding.work_item), debugged->focus());
  EXPECT_EQ(debugged.line(), finding.where.line);
  if (finding.kind != FindingKind::DataRace) return;
  debugged->go_to_finding(0, true);
  EXPECT_EQ(debugged.line(), finding.partner.line);
}

INSTANTIATE_TEST_SUITE_P(Debug, DebuggedFault, testing::ValuesIn(faulty_cases()), [](const auto& info) {
  std::string name = std::filesystem::path(info.param).replace_extension();
  std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == '/'; }, '_');
  return name;
});

TEST(Stops, AFaultInALoopIsSeenInItsOwnIteration) {
  const Debugged debugged(plan_for(R"(kernel void k(global int* x) {
    int at = 0;
    for (int turn = 0; turn < 9; ++turn) { at += 3; x[at] = turn; }
  })",
                                   "1", "x=int[10]"));
  ASSERT_EQ(debugged.go(Motion::Continue).reason, Reason::Finding);
  EXPECT_EQ(debugged.text("(int2)(turn, at)"), "{3, 12}");
}

TEST(Stops, ABranchOnANamedConditionIsOneFinding) {
  const Debugged debugged(plan_for(R"(.version 8.0 .target sm_70 .address_size 64
    .entry k() {
      .reg .b32 unset; .reg .pred p;
      setp.eq.b32 p, unset, 1;
      @p exit;
      ret;
    })",
                                   "1/1", "", RunSettings{.file_name = "kernel.ptx"}));
  EXPECT_EQ(debugged.go(Motion::Continue).reason, Reason::Finding);
  EXPECT_EQ(debugged.go(Motion::Continue).reason, Reason::End);
}

TEST(Stops, OnlyTheChosenChecksStop) {
  const LaunchPlan plan =
      plan_for("kernel void k(global int* x) { int unset; x[0] = unset; }", "2", "x=int[1]", "-w");
  EXPECT_EQ(Debugged(plan).go(Motion::Continue).reason, Reason::Finding);
  EXPECT_EQ(Debugged(plan, {.races = false, .uninit = false}).go(Motion::Continue).reason, Reason::End);
  const LaunchPlan silenced = plan_for(
      "kernel void k(global int* x) {\n x[1] = 0; // kernscope: ignore out-of-bounds\n}", "1", "x=int[1]");
  EXPECT_EQ(Debugged(silenced).go(Motion::Continue).reason, Reason::End);
}

TEST(Stops, ALaunchThatBreaksALimitGoesNoFurther) {
  const Debugged debugged(plan_for("kernel void k() {}", "10/4", ""));
  for (const Motion motion : {Motion::Step, Motion::Continue})
    EXPECT_EQ(debugged.go(motion).reason, Reason::Finding);
  EXPECT_EQ(debugged->findings().at(0).kind, FindingKind::Limit);
  EXPECT_THROW(debugged->go_to(emulator::WorkItem{0, 0}), InputError);
}

TEST(Stops, AStepOverAWaitLetsOtherGroupsRun) {
  const Debugged debugged(plan_for(R"(kernel void k(global int* flag) {
    if (get_group_id(0) == 2) atomic_xchg(flag, 7);
    int seen;
    do { seen = atomic_or(flag, 0); } while (seen == 0);
    flag[1 + get_group_id(0)] = seen;  // free
  })",
                                   "3/1", "flag=int[4]:fill=0"));
  debugged.go(Motion::Step);
  debugged->move({.motion = Motion::Until, .line = SourceLocation{.line = debugged.line_of("free")}});
  EXPECT_EQ(debugged.text("get_group_id(0) + seen"), "7");
}

TEST(Stops, AWaitingFocusDoesNotStarveItsGroup) {
  const Debugged debugged(plan_for(R"(kernel void k(global int* turn) {
    while (atomic_or(turn, 0) != 3 - get_local_id(0)) {}
    atomic_inc(turn);  // free
  })",
                                   "4/4", "turn=int[1]:fill=0"));
  debugged.go(Motion::Step);
  debugged.run_to("free", "get_local_id(0) == 0");
  EXPECT_EQ(debugged.text("*turn"), "3");
}

TEST(Stops, AWaitWithBarriersInItEndsOrIsADeadlock) {
  const std::string source = R"(kernel void k(global int* arrived, int needed) {
    local int count;
    if (get_local_id(0) == 0) atomic_inc(arrived);
    do {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) count = atomic_or(arrived, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
    } while (count < needed);
  })";
  EXPECT_EQ(Debugged(plan_for(source, "20/4", "arrived=int[1]:fill=0 needed=5")).go(Motion::Continue).reason,
            Reason::End);
  const Debugged stuck(plan_for(source, "20/4", "arrived=int[1]:fill=0 needed=6"));
  ASSERT_EQ(stuck.go(Motion::Continue).reason, Reason::Finding);
  EXPECT_EQ(stuck->findings().at(0).kind, FindingKind::Hang);
  EXPECT_EQ(stuck.text("count"), "5");
}

TEST(Stops, ALoopWithNothingInItCanBeStepped) {
  const Debugged debugged(plan_for("kernel void k() {\n  for (;;) {}\n}", "1", ""));
  debugged->add_breakpoint({.function = "k"});
  EXPECT_EQ(debugged.go(Motion::Continue).reason, Reason::Breakpoint);
  debugged.go(Motion::Next);
  EXPECT_EQ(debugged.line(), 2U);
}

TEST(Stops, AConditionSeesWhatEarlierWorkItemsDoOnTheSameLine) {
  const Debugged debugged(plan_for("kernel void k(global int* count) {\n  atomic_inc(count);  // here\n}",
                                   "16/8", "count=int[1]:fill=0"));
  debugged.run_to("here", "*count == 11");
  EXPECT_EQ(debugged.text("get_global_id(0)"), "11");
}

// Large enough that most groups run in the ordinary build.
TEST(Stops, FarWorkItemsAndElementsAreFoundInBothDirections) {
  const Debugged debugged(plan_for(R"(kernel void k(global uint* x, global uint* sums) {
    uint i = get_global_id(0);
    x[i * 7 % 131072] = i;  // store
    if (i % 50000 == 1) atomic_add(sums, i);
  })",
                                   "131072/64", "x=uint[131072] sums=uint[1]:fill=0"));
  const int on_line =
      debugged->add_breakpoint({.where = {.line = debugged.line_of("store")}, .work_item = Size3{100000}}).id;
  debugged->add_breakpoint({.trigger = debug::Trigger::Write, .watched = "x[70000]"});
  EXPECT_EQ(debugged.go(Motion::Continue).after, "10000");
  EXPECT_EQ(debugged.go(Motion::Continue).breakpoint, on_line);
  EXPECT_EQ(debugged.text("sums[0]"), "50002");
  EXPECT_EQ(debugged.go(Motion::Continue).reason, Reason::End);

  const debug::History history = debugged->history("sums[0]");
  std::vector<std::string> values;
  std::ranges::transform(history.writes, std::back_inserter(values), &debug::Write::value);
  EXPECT_THAT(values, ElementsAre("1", "50002", "150003"));
  EXPECT_EQ(debugged.back(Motion::Continue).breakpoint, on_line);
  EXPECT_EQ(debugged.back(Motion::Continue).reason, Reason::Watchpoint);
  EXPECT_EQ(debugged.text("x[70000]"), "<never written>");
  debugged->go_to(history.writes.at(1));
  EXPECT_EQ(debugged.text("(uint2)(i, *sums)"), "{50001, 1}");
}

TEST(Stops, AGroupsCopyIsAWrite) {
  const Debugged debugged(plan_for(R"(kernel void k(global int* x) {
    local int tile[4];
    event_t copied = async_work_group_copy(tile, x, 4, 0);  // copy
    wait_group_events(1, &copied);
    x[get_local_id(0)] = tile[3];
  })",
                                   "2/2", "x=int[4]:iota"));
  debugged.run_to("copy");
  debugged->add_breakpoint({.trigger = debug::Trigger::Write, .watched = "tile[2]"});
  EXPECT_EQ(debugged.go(Motion::Continue).after, "2");
  debugged->go_to(debugged->history("tile[2]").writes.at(0));
  EXPECT_EQ(debugged.text("tile[2]"), "<never written>");
}

TEST(Stops, AnEditBetweenLaunchesIsCheckedLikeAnyInput) {
  const Debugged debugged(
      plan_for("kernel void k(global int* x, global int* to) { x[to[get_global_id(0)]] = get_global_id(0); }",
               "4/2", "x=int[4] to=int[4]:iota"));
  ASSERT_EQ(debugged.go(Motion::Continue).reason, Reason::End);
  debugged->go_to(debug::RunId{});
  debugged->assign("to[3]", "0");
  ASSERT_EQ(debugged.go(Motion::Continue).reason, Reason::Finding);
  EXPECT_EQ(debugged->findings().at(0).kind, FindingKind::DataRace);
}

}  // namespace
}  // namespace kernscope::core::test
