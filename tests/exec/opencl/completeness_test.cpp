// A run that checked nothing, or not all, never says "no findings".

#include "model/support/files.hpp"
#include "tests/exec/opencl/checked_host.hpp"

namespace kernscope::core::test {
namespace {

testing::Matcher<std::string> says(const std::string& words) {
  return AllOf(HasSubstr(words), Not(HasSubstr("no findings")));
}

TEST_F(Exec, FailsIfTheProgramNeverReachesIt) {
  const ProcessResult result = kernscope({"exec", "--junit", scratch.path("r.xml"), "--", "true"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, says("nothing was checked"));
  EXPECT_THAT(read_text(scratch.path("r.xml")), HasSubstr("<error "));
}

TEST_F(Exec, FailsIfAChosenKernelIsNeverLaunched) {
  const ProcessResult result = exec("overflow", {"--kernel", "idle", "--kernel", "rmap"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(says("no kernel called 'rmap'"), HasSubstr("ramp")));
}

TEST_F(Exec, FailsAtACallThatIsLackingThoughTheProgramGoesOn) {
  const ProcessResult result = exec("lacking");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err,
              AllOf(says("does not support shared virtual memory"), HasSubstr("faulty_scenarios.cpp")));
}

TEST_F(Exec, SaysThatAnAbortedRunIsIncomplete) {
  const ProcessResult result = exec("aborted");
  EXPECT_EQ(result.status, 134);
  EXPECT_THAT(result.err, says("after launch 1; the check is incomplete"));
}

/// Sends the signal once the first launch is counted, which is the first word of the counters.
constexpr const char* kWhenRunning =
    R"sh(until [ "$(od -An -N1 -tu1 "$KERNSCOPE_EXEC/counters")" -eq 1 ]; do sleep 0.05; done; sleep 0.2; kill )sh";

TEST_F(Exec, SaysWhatWasRunningWhenItIsTerminated) {
  const ProcessResult result =
      kernscope({"exec", "--", "sh", "-c", "(" + std::string(kWhenRunning) + R"($PPID) & exec "$0" endless)",
                 kHostProgram});
  EXPECT_EQ(result.status, 143);
  EXPECT_THAT(result.err, says("during launch 1 of kernel 'spin'; the check is incomplete"));
}

TEST_F(Exec, NoticesAProcessThatDiesInALaunchBehindAScript) {
  const ProcessResult result =
      kernscope({"exec", "--", "sh", "-c",
                 R"("$0" endless & )" + std::string(kWhenRunning) + "$!; wait; true", kHostProgram});
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, says("during launch 1 of kernel 'spin'"));
}

TEST_F(Exec, MakesWarningsErrorsIfStrict) {
  EXPECT_EQ(exec("leak").status, 0);
  EXPECT_EQ(exec("leak", {"--strict"}).status, 1);
}

TEST_F(Exec, TellsTwoMistakesOfOneLineApartAndSeesThroughARenamedLoader) {
  const auto both_in = [](const std::string& place) {
    return AllOf(ContainsRegex(place + "[0-9:]* error: [^\n]*first_mistake"),
                 ContainsRegex(place + "[0-9:]* error: [^\n]*second_mistake"));
  };
  EXPECT_THAT(exec("wrong_names").err, both_in("faulty_scenarios.cpp"));
  const ProcessResult copied = run_process(
      {"sh", "-c",
       R"sh(strip -o bare "$0" && cp "$(ldd bare | awk '/libOpenCL/ { print $3 }')" libOpenCL-1a2b.so)sh",
       kHostProgram},
      {.folder = scratch.path()});
  ASSERT_EQ(copied.status, 0) << copied.err;
  EXPECT_THAT(
      kernscope({"exec", "--", "sh", "-c", R"(LD_PRELOAD="$PWD/libOpenCL-1a2b.so" exec ./bare wrong_names)"},
                {.folder = scratch.path()})
          .err,
      both_in("bare"));
}

}  // namespace
}  // namespace kernscope::core::test
