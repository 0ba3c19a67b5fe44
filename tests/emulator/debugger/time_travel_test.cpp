#include "model/launch_file/launch_file.hpp"
#include "model/support/language.hpp"
#include "tests/emulator/debugger/debugged.hpp"
#include "tests/support/gtest/random_kernel.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

constexpr int kRandomKernels = 6;

/// Seeds of random kernels, then launch files. None has a race, or results that depend on the order.
std::vector<std::string> subjects() {
  std::vector<std::string> names{
      "tests/emulator/debugger/kernels/tour.toml", "tests/emulator/debugger/kernels/tour_cuda.toml",
      "tests/emulator/debugger/kernels/warps.toml", "tests/emulator/debugger/kernels/steps.toml"};
  for (int seed = 0; seed < kRandomKernels; ++seed) names.push_back(std::to_string(seed));
  return names;
}

class TimeTravel : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    plan = GetParam().ends_with(".toml")
               ? read_launch_file(project_file(GetParam()))
               : plan_for(random_kernel(std::stoi(GetParam())), kRandomKernelRange, kRandomKernelArguments);
    if (language_of(plan.source.path) == Language::CudaCpp) SKIP_WITHOUT_NVRTC();
  }

  std::uint64_t below(std::uint64_t limit) { return split_mix(7, draws_++) % limit; }

  debug::Move any_step() { return {below(3) == 0 ? Motion::Next : Motion::Step, false, below(3) == 0}; }

  void focus_anywhere(const Debugged& debugged) {
    const debug::LaunchInfo& launch = debugged->launches()[debugged->run().launch];
    debugged->go_to(emulator::WorkItem{below(volume(launch.groups)),
                                       static_cast<std::uint32_t>(below(launch.group_size()))});
  }

  void expect_plain_results(const Debugged& debugged) const {
    EXPECT_THAT(debugged->findings(), IsEmpty());
    const KernelRun plain = run_plan(plan);
    for (const auto& [name, array] : plain.buffers)
      EXPECT_EQ(debugged->read_buffer(name).array.data, array.data) << name;
  }

  LaunchPlan plan;

 private:
  std::uint64_t draws_ = 0;
};

TEST_P(TimeTravel, AsManyStepsBackRestoreEveryVariableAndBuffer) {
  const Debugged debugged(plan);
  for (int trial = 0; trial < 8; ++trial) {
    std::vector<std::pair<debug::Move, std::string>> trail;
    for (std::uint64_t steps = 1 + below(60); steps > 0 && !debugged->is_at_end(); --steps) {
      trail.emplace_back(any_step(), debugged.everything());
      debugged->move(trail.back().first);
    }
    EXPECT_NE(debugged.everything(), trail.front().second);
    for (; !trail.empty(); trail.pop_back()) {
      trail.back().first.backwards = true;
      debugged->move(trail.back().first);
      ASSERT_EQ(debugged.everything(), trail.back().second) << "trial " << trial << ", step " << trail.size();
    }
    debugged->go_to(debug::RunId{below(plan.launches.size())});
    focus_anywhere(debugged);
  }
}

// A breakpoint leaves no trail of steps, so these have to be found by replay.
TEST_P(TimeTravel, StepsBackRetraceAPathThatWasRunWithoutStepping) {
  const Debugged stepped(plan);
  focus_anywhere(stepped);
  const emulator::WorkItem who = stepped->focus().value_or(emulator::WorkItem{});
  const auto own_state = [](const Debugged& debugged) {
    std::string text = std::to_string(debugged.line());
    for (const debug::Value& value : debugged->variables()) {
      if (value.name != "ring" && value.name != "tile") text += ' ' + value.text;
    }
    return text;
  };
  std::vector<std::string> path;
  for (debug::Stop stop; stop.reason != Reason::ItemFinished; stop = stepped.go(Motion::Step))
    path.push_back(own_state(stepped));

  const Debugged run(plan);
  run->go_to(who);
  ASSERT_EQ(run.go(Motion::Finish).reason, Reason::ItemFinished);
  for (; !path.empty(); path.pop_back()) {
    ASSERT_EQ(run.back(Motion::Step).reason, Reason::Arrived);
    ASSERT_EQ(own_state(run), path.back());
  }
  EXPECT_EQ(run.back(Motion::Step).reason, Reason::NoEarlierStep);
}

TEST_P(TimeTravel, ASteppedRunEndsAsAPlainOne) {
  const Debugged debugged(plan);
  while (debugged->move(any_step()).reason != Reason::End) {
  }
  expect_plain_results(debugged);
}

TEST_P(TimeTravel, SoDoesOneThatWandersBackAndForth) {
  const Debugged debugged(plan);
  for (int moves = 0; moves < 300; ++moves) {
    if (below(12) == 0) focus_anywhere(debugged);
    const std::array motions{Motion::Step, Motion::Step, Motion::Next, Motion::Next, Motion::Finish};
    debugged->move({motions.at(below(motions.size())), below(4) == 0, below(2) == 0});
  }
  ASSERT_EQ(debugged.go(Motion::Continue).reason, Reason::End);
  expect_plain_results(debugged);
}

TEST_P(TimeTravel, SettingVariablesToWhatTheyHoldChangesNothing) {
  const Debugged debugged(plan);
  int edits = 0;
  for (int steps = 0; steps < 150 && debugged->move(any_step()).reason != Reason::End; ++steps) {
    for (const debug::Value& value : debugged->variables()) {
      if (value.text.find("written") != std::string::npos || below(3) != 0) continue;
      debugged->assign(value.name, value.name);
      ++edits;
    }
  }
  EXPECT_GT(edits, 10);
  ASSERT_EQ(debugged.go(Motion::Continue).reason, Reason::End);
  expect_plain_results(debugged);
}

INSTANTIATE_TEST_SUITE_P(Kernel, TimeTravel, testing::ValuesIn(subjects()),
                         [](const auto& info) { return std::filesystem::path(info.param).stem().string(); });

}  // namespace
}  // namespace kernscope::core::test
