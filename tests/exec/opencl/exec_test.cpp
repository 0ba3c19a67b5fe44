#include <nlohmann/json.hpp>

#include "model/support/files.hpp"
#include "tests/exec/opencl/checked_host.hpp"

namespace kernscope::core::test {
namespace {

class CorrectProgram : public Exec,
                       public testing::WithParamInterface<std::pair<const char*, const char*>> {};

TEST_P(CorrectProgram, IsCleanAndPrintsWhatItDoesOnADevice) {
  const auto [scenario, output] = GetParam();
  const ProcessResult checked = exec(scenario);
  EXPECT_EQ(checked.status, 0);
  EXPECT_THAT(checked.err,
              testing::MatchesRegex("kernscope: [0-9]+ launch(es)? of [12] kernels?: no findings\n"));
  if (output != nullptr) EXPECT_EQ(checked.out, output);
  SKIP_WITHOUT_OPENCL();
  const ProcessResult on_device = run_process({kHostProgram, scenario});
  EXPECT_EQ(on_device.status, 0) << on_device.err;
  EXPECT_EQ(checked.out, on_device.out);
}

INSTANTIATE_TEST_SUITE_P(
    Exec, CorrectProgram,
    testing::Values(std::pair("three_launches", "x is 2\n4 8 12 16\n"),
                    std::pair("rounding_up", "16777216\nkept\n"), std::pair("random_commands", nullptr),
                    std::pair("images", "16 32 48 64 80 65280\n16 16 32 48 48 48\n"),
                    std::pair("linking", "7\n"), std::pair("type_names", "uchar* ushort uint ulong* count "),
                    std::pair("events", "held\n42\ntimed\n"), std::pair("threads", "100\n101\n102\n103\n")),
    [](const auto& row) { return row.param.first; });

TEST_F(Exec, ShowsAFindingOnceWithItsLineAndLaunch) {
  const ProcessResult result =
      exec("overflow", {"--report", "r.json", "--junit", "r.xml", "--sarif", "r.sarif"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, AllOf(HasSubstr(".cl:2:25: error: writes out[8], which has 8 ints"),
                                HasSubstr("2 |   out[get_global_id(0)] = 1;"),
                                ContainsRegex("host.cpp:[0-9:]+ note: in the program's launch 2"),
                                EndsWith("4 launches of 2 kernels: 1 error, 0 warnings\n")));
  const auto report = nlohmann::json::parse(read_text(scratch.path("r.json")));
  EXPECT_EQ(report["findings"][0]["count"], 4);
  EXPECT_EQ(report["launches"][0]["count"], 3);
  EXPECT_THAT(read_text(scratch.path("r.xml")), HasSubstr("<failure type=\"out-of-bounds\""));
  EXPECT_THAT(read_text(scratch.path("r.sarif")), HasSubstr("writes out[8]"));
}

TEST_F(Exec, MergesTheProcessesOfAProgram) {
  const ProcessResult result =
      kernscope({"exec", "--", "sh", "-c", R"("$0" overflow & "$0" overflow; wait)", kHostProgram});
  EXPECT_THAT(result.err, EndsWith("8 launches of 2 kernels: 1 error, 0 warnings\n"));
  EXPECT_THAT(exec("forked").err, EndsWith("7 launches of 1 kernel: 1 error, 0 warnings\n"));
}

TEST_F(Exec, KeepsFindingsOfAProgramThatIsKilled) {
  const ProcessResult result = exec("crash", {"--error-exitcode", "0"});
  EXPECT_EQ(result.status, 137);
  EXPECT_THAT(result.err, AllOf(HasSubstr("writes out[8]"), HasSubstr("ended with signal 9")));
}

TEST_F(Exec, PassesOnWordsAndStatus) {
  const ProcessResult result = kernscope(
      {"exec", "--", "sh", "-c", R"(printf '<%s>' "$@"; exit 7)", "sh", "[a,b]", "", "--", "--help"});
  EXPECT_EQ(result.out, "<[a,b]><><--><--help>");
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(kernscope({"exec", "--checks", "memory", "echo", "--debug", "run"}).out, "--debug run\n");
  EXPECT_EQ(exec("overflow", {"--error-exitcode", "42"}).status, 42);
}

TEST_F(Exec, RefusesBadInputBeforeTheProgramRuns) {
  for (const std::vector<std::string>& options :
       std::vector<std::vector<std::string>>{{"--checks", "raecs"},
                                             {"--device", "h0"},
                                             {"--suppressions", "missing.toml"},
                                             {"--against", "cdua"},
                                             {"--capture-findings"},
                                             {"--quick"},
                                             {"--max-wgsize", "many"}}) {
    const ProcessResult result = exec("three_launches", options);
    EXPECT_EQ(result.status, 2) << options.front();
    EXPECT_EQ(result.out, "");
  }
  EXPECT_THAT(kernscope({"exec", "--", "./no-such-program"}).err, HasSubstr("cannot run ./no-such-program"));
  EXPECT_EQ(kernscope({"exec"}).status, 2);
}

TEST_F(Exec, FiltersAndSilences) {
  EXPECT_EQ(exec("overflow", {"--kernel", "idle"}).status, 0);
  EXPECT_EQ(exec("overflow", {"--kernel", "idle", "--kernel", "ramp"}).status, 1);
  EXPECT_THAT(exec("overflow", {"--kernel", "rmap"}).err, HasSubstr("no kernel called 'rmap'"));
  scratch.write("rules.toml", "suppress = [{ kind = 'out-of-bounds', kernel = 'ramp' }]");
  EXPECT_THAT(exec("overflow", {"--suppressions", "rules.toml"}).err, EndsWith("no findings, 1 silenced\n"));
}

TEST_F(Exec, ASubBufferHasItsOwnBounds) {
  EXPECT_THAT(exec("part_overflow").err, HasSubstr("writes out[4], which has 4 ints"));
}

TEST_F(Exec, WarnsOfAKernelThatWritesOneOfTwoObjectsOverTheSameBytes) {
  const ProcessResult result = exec("aliased_parts", {"--report", "r.json"});
  EXPECT_THAT(result.err, AllOf(HasSubstr("kernel 'tangled' writes 'to' and also uses 'from'"),
                                EndsWith("0 errors, 1 warning\n")));
  EXPECT_EQ(nlohmann::json::parse(read_text(scratch.path("r.json")))["findings"][0]["count"], 1);
}

TEST_F(Exec, HoldsAProgramToTheSpecificationsSmallPrint) {
  const ProcessResult result = exec("small_print", {"--report", "r.json"});
  EXPECT_EQ(result.out, "-30 -38\n");
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("already mapped for writing"), HasSubstr("the row pitches or the slice")));
  EXPECT_EQ(nlohmann::json::parse(read_text(scratch.path("r.json")))["findings"][0]["count"], 1);
}

TEST_F(Exec, SaysWhyACallFails) {
  const ProcessResult result = exec("bad_calls");
  EXPECT_EQ(result.out, "-52 -51 -54 -8 -30 -30 -30\n");
  EXPECT_THAT(
      result.err,
      AllOf(HasSubstr("CL_INVALID_KERNEL_ARGS: parameter 'global int* out' of kernel 'ramp' has no argument"),
            HasSubstr("it takes 8 bytes, but is given 1"),
            HasSubstr("CL_INVALID_WORK_GROUP_SIZE: kernel 'ramp'"),
            ContainsRegex(
                "faulty_scenarios.cpp:[0-9:]+ error: clEnqueueCopyBuffer returns CL_MEM_COPY_OVERLAP"),
            HasSubstr("from offset 32 would not fit in the buffer, which has 32"),
            EndsWith("5 errors, 0 warnings\n")));
  SKIP_WITHOUT_OPENCL();
  EXPECT_EQ(result.out, run_process({kHostProgram, "bad_calls"}).out);
}

TEST_F(Exec, NamesWhatIsNotSupported) {
  EXPECT_THAT(exec("unsupported").err,
              AllOf(HasSubstr("clSVMAlloc"), HasSubstr("not support shared virtual memory")));
  const ProcessResult result = exec("recursion");
  EXPECT_EQ(result.status, 2);
  EXPECT_EQ(result.out, "-5\n");
  EXPECT_THAT(result.err, HasSubstr("is recursive"));
}

TEST_F(Exec, FindsAKernelThatTouchesAMappedBuffer) {
  EXPECT_THAT(exec("mapped", {"--report", "r.json"}).err,
              AllOf(HasSubstr("kernel 'ramp' writes 'out' while the host has it mapped for reading"),
                    HasSubstr("it was mapped here")));
  EXPECT_EQ(nlohmann::json::parse(read_text(scratch.path("r.json")))["findings"][0]["count"], 1);
}

TEST_F(Exec, KnowsWhatTheHostLeftOutOfAMapping) {
  const ProcessResult result = exec("half-mapped");
  EXPECT_THAT(result.out, testing::MatchesRegex("1 1 1 -[0-9]+ -[0-9]+ 1 1 -[0-9]+\n"));
  EXPECT_THAT(result.err, AllOf(HasSubstr("it comes from x[3]"), HasSubstr("3 work-items in all")));
}

TEST_F(Exec, FindsUsesOfAReleasedObject) {
  const ProcessResult result = exec("released");
  EXPECT_EQ(result.out, "-52 -38\n");
  EXPECT_THAT(result.err, AllOf(HasSubstr("is a memory object that has been released"),
                                HasSubstr("CL_INVALID_MEM_OBJECT: the memory object has been released"),
                                ContainsRegex("it was released here\n[^\n]*check.clReleaseMemObject")));
}

TEST_F(Exec, WarnsOfLeaks) {
  const ProcessResult result = exec("leak");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, AllOf(HasSubstr("never releases 3 memory objects made here [leak]"),
                                EndsWith("0 errors, 1 warning\n")));
}

TEST_F(Exec, TheProgramSeesAProfilesLimits) {
  EXPECT_EQ(exec("large_group").out, "1024 0\n");
  EXPECT_EQ(exec("large_group", {"--max-wgsize", "256"}).out, "256 -55\n");
  EXPECT_EQ(exec("large_group", {"--device", "opencl-full"}).out, "1 -55\n");
}

TEST_F(Exec, StopsALaunchAtTheTimeLimit) {
  const ProcessResult result = exec("endless", {"--timeout", "0.5"});
  EXPECT_EQ(result.out, "-5\n");
  EXPECT_THAT(result.err, HasSubstr("[hang]"));
}

TEST_F(Exec, CountsOperationsIntoALog) {
  EXPECT_EQ(exec("three_launches", {"--inst-counts", "--log", "log.txt"}).err, "");
  EXPECT_THAT(read_text(scratch.path("log.txt")),
              AllOf(HasSubstr("Instructions executed for kernel 'twice':"),
                    HasSubstr(" 8 - store global (32 bytes)")));
}

TEST_F(Exec, ThePlatformAlsoWorksOnItsOwn) {
  scratch.write("vendors/kernscope.icd", kPlatformLibrary);
  const ProcessOptions installed{{"OCL_ICD_VENDORS=" + scratch.path("vendors/")}};
  const ProcessResult result = run_process({kHostProgram, "overflow"}, installed);
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("writes out[8]"));
  EXPECT_THAT(kernscope({"devices"}, installed).out, Not(HasSubstr("opencl:0")));
}

}  // namespace
}  // namespace kernscope::core::test
