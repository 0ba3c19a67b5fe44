#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

using testing::StartsWith;

constexpr const char* kOclgrindSource =
    R"(kernel void k(global float* x, global char* y, local int* scratch, int2 n, global int* no) {
  int i = get_global_id(0);
  x[i] = x[i] / 3 + n.y;
  y[i] += STEP;
})";

ProcessResult run_sim(const std::string& arguments, std::vector<std::string> words = {"run"},
                      const std::vector<std::string>& environment = {}) {
  Scratch scratch;
  scratch.write("k.cl", std::string("#ifndef STEP\n#define STEP 1\n#endif\n") + kOclgrindSource);
  scratch.write("k.sim", "k.cl  # the program\nk\n2 1 1\n2 1 1\n" + arguments);
  words.emplace_back("k.sim");
  return kernscope(words, {environment, scratch.path()});
}

constexpr const char* kArguments =
    "<size=8 range=1:0.5:1.5 dump>\n<size=2 hex dump> 0a fe\n<size=4>\n<size=8>\n0 2\n<null>\n";

TEST(SimFile, MayHaveABufferOfNoBytes) {
  const ProcessResult result =
      run_sim("<size=8 fill=3 dump> <size=2 fill=0> <size=4> <size=8 fill=0> <size=0 fill=0>\n");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr("x[0] = 1"));
}

TEST(SimFile, IsDumpedAsOclgrindDoesIt) {
  const std::string dump =
      "\nArgument 'x': 8 bytes\n  x[0] = 2.33333\n  x[1] = 2.5\n\n\nArgument 'y': 2 bytes\n  y[0] = 0x0b\n  "
      "y[1] = 0xff\n\n";
  const ProcessResult result = run_sim(kArguments);
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, StartsWith(dump));
  EXPECT_THAT(run_sim(kArguments, {"debug", "-i", "--batch", "--ex", "run"}).out, HasSubstr(dump));
  EXPECT_THAT(run_sim(kArguments, {"run", "--json"}).out, StartsWith("{"));
}

TEST(SimFile, HasNeverWrittenAndReadOnlyBuffers) {
  EXPECT_THAT(run_sim("<size=8 noinit> <size=2 fill=0 ro> <size=4> <size=8 fill=1> <null>").out,
              AllOf(HasSubstr("[uninitialized]"), HasSubstr("[access-violation]")));
}

TEST(SimFile, AMistakeHasItsPlaceAndCause) {
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"<size=8 fil=0>", "5:9: error: unknown item 'fil=0'"},
           {"<fill=0>", "needs size=BYTES"},
           {"<size=7 fill=0>", "not a multiple"},
           {"<size=8 fill=0 noinit>", "exclude each other"},
           {"<size=8 range=0:1:5>", "does not give the 2 values"},
           {"<size=8> 1\n<size=2>", "6:1: error: the argument above needs 2 values"},
           {"<size=8> 1 2 3", "are there too many values"},
           {"<size=8> 1 2 <size=2> 1 300", "5:25"},
           {"<size=8 fill=0", "the file ends before '>'"},
           {"<null> <null> <size=4> <size=4> 1", "'int2 n' has 8 bytes"},
           {std::string(kArguments) + "<null>", "follows the last argument"}}) {
    const ProcessResult result = run_sim(arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST(OclgrindFlags, WorkAsFlagsAndAsVariables) {
  EXPECT_THAT(run_sim(kArguments, {"run", "--build-options", "-D STEP=0"}).out, HasSubstr("y[0] = 0x0a"));
  EXPECT_THAT(run_sim(kArguments, {"run"}, {"OCLGRIND_BUILD_OPTIONS=-DSTEP=2"}).out,
              HasSubstr("y[0] = 0x0c"));
  EXPECT_THAT(run_sim(kArguments, {"run", "--max-wgsize", "1"}).out, HasSubstr("[limit]"));
  const std::string unwritten = "<size=8 noinit> <size=2 fill=0> <size=4> <size=8 fill=1> <null>";
  EXPECT_EQ(run_sim(unwritten, {"run", "--checks", "memory", "--data-races"}).status, 0);
  EXPECT_EQ(run_sim(unwritten, {"run", "--checks", "memory", "--uninitialized"}).status, 1);
  EXPECT_THAT(run_sim(unwritten, {"run", "--max-errors", "0"}).out,
              AllOf(Not(HasSubstr("k.cl")), HasSubstr("1 error")));
}

TEST(OclgrindFlags, ThoseThatWeLackAreNamed) {
  const ProcessResult result = run_sim(kArguments, {"run", "-q"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("Oclgrind's --quick is not supported"));
  EXPECT_THAT(run_sim(kArguments, {"run"}, {"OCLGRIND_PLUGINS=a.so"}).err,
              HasSubstr("OCLGRIND_PLUGINS is not supported"));
}

TEST(OclgrindFlags, ARefusalIsReportedLikeAnyOther) {
  EXPECT_THAT(run_sim(kArguments, {"run", "-q", "--json"}).out, HasSubstr("--quick is not supported"));
}

TEST(OclgrindFlags, VariablesLeaveOtherCommandsAlone) {
  Scratch scratch;
  scratch.write("k.cl", "kernel void k(void) { int STEP = 0; }");
  scratch.write("k.toml", "source = 'k.cl'\n[[launch]]\nkernel = 'k'\nglobal = 2\nlocal = 2\nargs = []");
  const ProcessResult result = kernscope({"diff", scratch.path("k.toml"), "--against", "emulator"},
                                         {{"OCLGRIND_MAX_WGSIZE=1", "OCLGRIND_BUILD_OPTIONS=-DSTEP=1"}});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST(OclgrindFlags, BuildOptionsReachLinkedSources) {
  Scratch scratch;
  scratch.write("k.cl", "int step_of(void);\nkernel void k(void) { printf(\"step %d\", step_of()); }");
  scratch.write("step.cl", "int step_of(void) { return STEP; }");
  scratch.write("k.toml",
                "source = 'k.cl'\n[[link]]\nsource = 'step.cl'\n"
                "[[launch]]\nkernel = 'k'\nglobal = 1\nargs = []");
  EXPECT_THAT(kernscope({"run", scratch.path("k.toml"), "--build-options", "-D STEP=7"}).out,
              HasSubstr("step 7"));
}

TEST(OclgrindFlags, OperationsAreCountedByLine) {
  EXPECT_THAT(
      run_sim(kArguments, {"run", "--inst-counts"}).out,
      AllOf(HasSubstr(" 4 - load global (10 bytes)"), testing::ContainsRegex("k.cl:6: [^\n]*2 fdiv")));
  EXPECT_THAT(run_sim(kArguments, {"run", "--inst-counts", "--json"}).out,
              HasSubstr(R"("operation": "fdiv")"));
}

}  // namespace
}  // namespace kernscope::core::test
