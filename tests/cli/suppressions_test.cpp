#include <nlohmann/json.hpp>

#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

/// Line 2 races with line 3 and with line 4.
ProcessResult run_racy(const std::string& comment_2, const std::string& comment_3,
                       const std::string& rules = "", bool json = false) {
  Scratch scratch;
  scratch.write("src/k.cl", "kernel void k(global int* x) {\n  if (get_global_id(0) == 0) x[0] = 1;" +
                                comment_2 + "\n  if (get_global_id(0) == 1) x[1] = x[0];" + comment_3 +
                                "\n  if (get_global_id(0) == 2) x[2] = x[0];\n}");
  scratch.write("rules.toml", rules);
  std::vector<std::string> command{"run", "--suppressions", "rules.toml",     "src/k.cl", "--global",
                                   "3",   "--arg",          "x=int[3]:fill=0"};
  if (json) command.emplace_back("--json");
  return kernscope(command, {.folder = scratch.path()});
}

TEST(Suppressions, ACommentSilencesItsKindOnItsLine) {
  const ProcessResult silenced =
      run_racy(" // kernscope: ignore misaligned, data-race (any value will do)", "");
  EXPECT_EQ(silenced.status, 0);
  EXPECT_THAT(silenced.out, testing::EndsWith("no findings, 1 silenced\n"));
  EXPECT_EQ(run_racy(" /* kernscope: ignore uninitialized */", "").status, 1);
  EXPECT_EQ(run_racy(" // kernscope: ignore nothing but a data-race", "").status, 1);
}

TEST(Suppressions, SilencingOneReaderLeavesTheOther) {
  const ProcessResult result = run_racy("", " // kernscope: ignore data-race");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, AllOf(HasSubstr("lines 2 and 4"), Not(HasSubstr("k.cl:3")),
                                testing::EndsWith("1 error, 0 warnings, 1 silenced\n")));
}

TEST(Suppressions, ARuleMustMatchInEveryField) {
  const auto status = [](const std::string& rule) {
    return run_racy("", "", "format = 1\nsuppress = [{ " + rule + " }]").status;
  };
  EXPECT_EQ(status("kind = 'data-race', kernel = 'k', file = 'src/k.cl', line = 2, reason = 'benign'"), 0);
  EXPECT_EQ(status("file = 'k.cl'"), 0);
  for (const char* rule : {"kind = 'trap'", "kernel = 'other'", "file = 'c/k.cl'", "file = 'k.cl', line = 9"})
    EXPECT_EQ(status(rule), 1) << rule;
  const auto report = nlohmann::json::parse(run_racy("", "", "[[suppress]]\nkernel = 'k'", true).out);
  EXPECT_THAT(report["findings"], IsEmpty());
  EXPECT_EQ(report["silenced"][0]["kind"], "data-race");
}

TEST(Suppressions, MistakesHaveAPlace) {
  EXPECT_THAT(run_racy("", "", "[[suppress]]\nkind = 'datarace'").err,
              HasSubstr("rules.toml:2:8: error: unknown kind 'datarace' (did you mean"));
  EXPECT_THAT(run_racy("", "", "[[suppress]]\nkind = 'hang'").err, HasSubstr("cannot be silenced"));
  EXPECT_THAT(run_racy("", "", "[[suppress]]").err, HasSubstr("would silence everything"));
}

}  // namespace
}  // namespace kernscope::core::test
