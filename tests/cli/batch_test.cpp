// Many files at once, and the reports that CI services read.

#include <rapidcheck.h>

#include "model/support/files.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

const std::string kOneLaunch =
    "buffers.x = { type = 'int', shape = 4, fill = 0 }\nlaunch = [{ kernel = 'k', global = 4, args = ['x'] "
    "}]";

class Batch : public testing::Test {
 protected:
  void SetUp() override {
    add("a/clean", "x[get_global_id(0)] = 1;");
    add("a/faulty é&", "printf(\"<b>]]>&\\x1b{0}\"); /* é */ x[get_global_id(0) + 1] = 1;");
    add("b/broken", "not C at all");
    add("b/clean", "x[get_global_id(0)] = 2;");
    scratch.write("b/pyproject.toml", "[project]\nname = 'not a launch file'");
    scratch.write(".hidden/skipped.toml", "broken");
  }

  void add(const std::string& name, const std::string& body) {
    write_launch(scratch, name, "kernel void k(global int* x) { " + body + " }", kOneLaunch);
  }

  static std::vector<std::string> statuses_in(const Json& report) {
    std::vector<std::string> statuses;
    for (const Json& file : report.value("files", Json::array()))
      statuses.push_back(file["file"].get<std::string>() + " " + file["status"].dump());
    return statuses;
  }

  [[nodiscard]] std::string xpath(const std::string& query) const {
    const ProcessResult result = run_process({"xmllint", "--xpath", query, "r.xml"}, here);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }

  Scratch scratch;
  ProcessOptions here{.folder = scratch.path()};
};

TEST_F(Batch, AFolderRunsInOrderWithAnyNumberOfJobs) {
  for (const char* jobs : {"1", "3"}) {
    EXPECT_THAT(
        statuses_in(report_of({"run", ".", "a/clean.toml", "--jobs", jobs}, 2, here)),
        ElementsAre("./a/clean.toml 0", "./a/faulty é&.toml 1", "./b/broken.toml 2", "./b/clean.toml 0"));
  }
  EXPECT_THAT(kernscope({"run", ".", "--jobs", "2"}, here).out,
              AllOf(testing::ContainsRegex("broken.toml +bad input"),
                    testing::EndsWith("4 files: 2 clean, 1 with errors, 1 with bad input\n")));
}

TEST_F(Batch, ShardsShareOutEveryFileOnce) {
  EXPECT_THAT(statuses_in(report_of({"run", ".", "--shard", "1/3"}, 0, here)),
              ElementsAre("./a/clean.toml 0", "./b/clean.toml 0"));
  EXPECT_THAT(statuses_in(report_of({"run", ".", "--shard", "2/3"}, 1, here)), testing::SizeIs(1));
  EXPECT_THAT(statuses_in(report_of({"run", ".", "--shard", "3/3"}, 2, here)),
              ElementsAre("./b/broken.toml 2"));
  EXPECT_THAT(statuses_in(report_of({"run", ".", "--shard", "9/9"}, 0, here)), IsEmpty());
  for (const char* shard : {"0/3", "4/3", "1", "a/b", "1/0"})
    EXPECT_THAT(kernscope({"run", ".", "--shard", shard}, here).err, HasSubstr("--shard needs I/N"));
}

TEST_F(Batch, FilesOfOneNameSaveTheirBuffersApart) {
  EXPECT_EQ(kernscope({"run", "a/clean.toml", "b/clean.toml", "--out", "out"}, here).status, 0);
  EXPECT_NE(read_bytes(scratch.path("out/a/clean/x.npy")), read_bytes(scratch.path("out/b/clean/x.npy")));
}

TEST_F(Batch, AHangOrAKilledProcessTakesOnlyItsOwnFile) {
  add("a/hang", "for (volatile ulong i = 0;; ++i) {}");
  EXPECT_THAT(statuses_in(report_of({"run", "a/hang.toml", "b/clean.toml", "--timeout", "2"}, 1, here)),
              ElementsAre("a/hang.toml 1", "b/clean.toml 0"));
  const ProcessResult killed =
      run_process({"sh", "-c", R"(ulimit -t 2; exec "$0" run a/hang.toml b/clean.toml)", kProgram}, here);
  EXPECT_EQ(killed.status, 3);
  EXPECT_THAT(killed.err, HasSubstr("a/hang.toml: error: the process for this file ended with signal"));
  EXPECT_THAT(killed.out, HasSubstr("1 clean, 1 failed"));
}

TEST_F(Batch, AnInterruptStopsTheRestAndSaysSo) {
  add("a/hang", "for (volatile ulong i = 0;; ++i) {}");
  const ProcessResult result =
      kernscope({"run", "a/hang.toml", "b/clean.toml"},
                {.folder = scratch.path(), .terminal = true, .interrupt_after = "running k"});
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.out, AllOf(HasSubstr("[hang]"), HasSubstr("not run, because of an interrupt")));
}

TEST_F(Batch, JunitHasACaseForEachFileAndKeepsTextAsText) {
  EXPECT_EQ(kernscope({"run", ".", "--junit", "r.xml"}, here).status, 2);
  EXPECT_EQ(xpath("count(//testcase)"), "4\n");
  EXPECT_EQ(xpath("string(//testcase[failure/@type='out-of-bounds']/@name)"), "./a/faulty é&.toml\n");
  EXPECT_EQ(xpath("string(//testcase[error]/@name)"), "./b/broken.toml\n");
  EXPECT_THAT(xpath("string(//testsuite[@failures=1]/system-out)"), testing::StartsWith(R"(<b>]]>&\x1b{0})"));
}

TEST_F(Batch, AnyBytesGiveWellFormedJunitAndSarif) {
  std::vector<Report> reports{{.file = "\xef\xbf\xbf"}};
  ASSERT_TRUE(rc::check([&](const std::string& text) {
    reports.push_back({.file = text,
                       .launches = {{.output = text}},
                       .findings = {{.message = text, .where = {text, 1, 9}}}});
  }));
  scratch.write("r.xml", to_junit(reports));
  EXPECT_EQ(xpath("count(//failure)"), std::to_string(reports.size() - 1) + "\n");
  EXPECT_EQ(Json::parse(to_sarif(reports, "1"))["runs"][0]["results"].size(), reports.size() - 1);
}

TEST_F(Batch, SarifPlacesEachFindingAndTellsOfFailures) {
  EXPECT_EQ(kernscope({"run", scratch.path(), "--sarif", "r.sarif"}, here).status, 2);
  const Json run = Json::parse(read_bytes(scratch.path("r.sarif")))["runs"][0];
  ASSERT_EQ(run["results"].size(), 1U);
  EXPECT_EQ(run["results"][0]["ruleId"], "out-of-bounds");
  EXPECT_EQ(run["results"][0]["locations"][0]["physicalLocation"], Json::parse(R"({
    "artifactLocation": {"uri": "a/faulty%20%C3%A9%26.cl"}, "region": {"startLine": 1, "startColumn": 90}})"));
  EXPECT_EQ(run["invocations"][0]["executionSuccessful"], false);
  const Report marked_up{.findings = {{.message = "{0} [a](1) x[2]"}}};
  EXPECT_EQ(Json::parse(to_sarif({marked_up}, "1"))["runs"][0]["results"][0]["message"]["text"],
            R"({{0}} [a\](1) x[2])");
}

}  // namespace
}  // namespace kernscope::core::test
