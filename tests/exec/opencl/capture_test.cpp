#include <set>

#include "tests/exec/opencl/checked_host.hpp"

namespace kernscope::core::test {
namespace {

namespace fs = std::filesystem;

class Capture : public Exec {
 protected:
  std::set<std::string> captured(const std::string& scenario, std::vector<std::string> options) {
    fs::remove_all(scratch.path("saved"));
    options.insert(options.begin(), {"--capture", "saved"});
    last = exec(scenario, options);
    std::set<std::string> names;
    for (const fs::path& file : fs::directory_iterator(scratch.path("saved"))) {
      if (file.extension() == ".toml") names.insert(file.stem());
    }
    return names;
  }

  ProcessResult last;
};

TEST_F(Capture, ChoosesLaunches) {
  EXPECT_THAT(captured("overflow", {}), ElementsAre("0001-ramp", "0002-ramp", "0003-ramp", "0004-idle"));
  EXPECT_THAT(captured("overflow", {"--capture-findings"}), ElementsAre("0002-ramp"));
  EXPECT_THAT(captured("overflow", {"--capture-kernel", "idle", "--capture-launch", "1,3"}),
              ElementsAre("0001-ramp", "0003-ramp", "0004-idle"));
}

TEST_F(Capture, StopsAtItsLimitAndSaysSo) {
  EXPECT_THAT(captured("threads", {"--capture-limit", "1"}).size(), AllOf(testing::Gt(10), testing::Lt(100)));
  EXPECT_THAT(last.err, HasSubstr("larger than --capture-limit"));
}

TEST_F(Capture, GivesTheSameFindingWhereTheHeadersAreGone) {
  scratch.write("my headers/scale.h", "#define SCALE 3");
  ASSERT_THAT(captured("half_written", {"--capture-findings"}), ElementsAre("0001-scale"));
  const std::size_t start = last.err.find("program-");
  const std::string finding = last.err.substr(start, last.err.find('\n') - start);
  EXPECT_THAT(finding, HasSubstr("[uninitialized]"));
  fs::remove_all(scratch.path("my headers"));
  fs::rename(scratch.path("saved"), scratch.path("moved"));
  EXPECT_THAT(kernscope({"run", scratch.path("moved/0001-scale.toml")}).out,
              AllOf(HasSubstr(finding), HasSubstr("2 work-items in all")));
}

TEST_F(Capture, HoldsImagesAndLinkedSources) {
  for (const auto& [scenario, buffer, values] :
       {std::tuple("images", "out", "16 +16 +32 +48 +48 +48"), std::tuple("linking", "x", " 7\n")}) {
    const std::string file = scratch.path("saved/" + *captured(scenario, {}).begin() + ".toml");
    EXPECT_THAT(kernscope({"view", file, buffer}).out, ContainsRegex(values));
    if (has_opencl_device()) EXPECT_EQ(kernscope({"diff", file, "--against", "opencl"}).status, 0);
  }
}

TEST_F(Capture, OpensTheDebuggerAtTheFirstError) {
  const ProcessResult result = exec("overflow", {"--debug"}, "print get_global_id(0) * 100\n");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, AllOf(HasSubstr("writes out[8]"), HasSubstr("= 800")));
  EXPECT_THAT(exec("three_launches", {"--debug"}).err, HasSubstr("no launch with an error"));
}

TEST_F(Capture, OpensTheDebuggerWhenAVariableNamesTheLog) {
  const ProcessResult result = kernscope({"exec", "--debug", "--", kHostProgram, "overflow"},
                                         {{"OCLGRIND_LOG=log.txt"}, scratch.path()});
  EXPECT_THAT(result.out, HasSubstr("writes out[8]")) << result.err;
}

TEST_F(Capture, AReplayNamesTheFirstLaunchThatDiffers) {
  SKIP_WITHOUT_OPENCL();
  EXPECT_THAT(exec("three_launches", {"--against", "opencl"}).err, HasSubstr("3 launches agree with opencl"));
  EXPECT_THAT(captured("differing", {"--against", "opencl", "--capture-findings"}),
              ElementsAre("0002-version"));
  EXPECT_EQ(last.status, 1);
  EXPECT_THAT(last.err, AllOf(HasSubstr("launch 2, of kernel 'version', is the first that differs"),
                              HasSubstr("1 launch agrees"), EndsWith("1 error, 0 warnings\n")));
}

TEST_F(Capture, AReplayReplacesAnEarlierRunsCapture) {
  SKIP_WITHOUT_OPENCL();
  scratch.write("saved/0002-version.toml", "stale");
  EXPECT_THAT(exec("differing", {"--against", "opencl", "--capture", "saved", "--capture-findings"}).err,
              HasSubstr("captured 1 launch;"));
  EXPECT_EQ(kernscope({"run", scratch.path("saved/0002-version.toml")}).status, 0);
  EXPECT_THAT(exec("differing", {"--against", "opencl", "--capture", "saved", "--capture-launch", "2"}).err,
              HasSubstr("captured 1 launch;"));
}

TEST_F(Capture, AReplaySkipsPointersAndWhatCouldCrashTheDevice) {
  SKIP_WITHOUT_OPENCL();
  const ProcessResult result = exec("pointers", {"--against", "opencl"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, AllOf(HasSubstr("launch 1 of kernel 'keep' is not compared: 'link' holds pointers"),
                                HasSubstr("each of 2 launches is not compared")));
  EXPECT_THAT(exec("overflow", {"--against", "opencl"}).err,
              HasSubstr("launch 2 of kernel 'ramp' is not compared"));
}

}  // namespace
}  // namespace kernscope::core::test
