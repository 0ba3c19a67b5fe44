#include <nlohmann/json.hpp>

#include "model/data/npy.hpp"
#include "model/support/files.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

using Json = nlohmann::json;

TEST(Run, EverySampleEndsAsItsFolderPromises) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(project_file("samples"))) {
    if (entry.path().extension() != ".toml") continue;
    if (exists(std::filesystem::path(entry.path()).replace_extension(".cu")) && !has_nvrtc()) continue;
    ++count;
    const ProcessResult result = kernscope({"run", entry.path()});
    const bool is_bug = entry.path().parent_path().filename() == "bugs";
    EXPECT_EQ(result.status, is_bug ? 1 : 0) << entry.path() << result.out;
    EXPECT_THAT(result.out, testing::EndsWith(is_bug ? "1 error, 0 warnings\n" : "no findings\n"))
        << entry.path();
    EXPECT_EQ(result.err, "");
  }
  EXPECT_GE(count, 8);
}

TEST(Run, ALongLaunchAnnouncesItsFindingsWhileItRuns) {
  Scratch scratch;
  const std::string source = scratch.write("long.cl", R"(kernel void k(global int* x) {
      local int tile[64];
      tile[get_local_id(0)] = 1;
      if (get_group_id(0) != 0) barrier(CLK_LOCAL_MEM_FENCE);
      const int first = tile[0];
      if (get_global_id(0) == 0) x[2] = first;
      if (get_global_id(0) == 1) x[3] = 0; // kernscope: ignore out-of-bounds
    })");
  const ProcessResult result = kernscope(
      {"run", source, "--global", "100000000000", "--local", "64", "--arg", "x=int[1]", "--timeout", "60"},
      {.terminal = true, .interrupt_after = "writes x[2]"});
  EXPECT_THAT(result.out,
              AllOf(testing::ContainsRegex("found so far, at [^ ]*long.cl:3:29: work-item 0 writes tile"),
                    HasSubstr("interrupted"), Not(HasSubstr("x[3]"))));
}

TEST(Run, TheJsonReportHasTheDocumentedFields) {
  const Scratch scratch;
  const ProcessResult result =
      kernscope({"run", "oob-helper-function.toml", "--json", "--report", scratch.path("r.json")},
                {.folder = project_file("tests/cases/opencl")});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out, read_bytes(scratch.path("r.json")));
  const Json report = Json::parse(result.out);
  EXPECT_EQ(report["format"], 1);
  EXPECT_EQ(report["launches"][0]["kernel"], "vertical_edges");
  EXPECT_EQ(report["launches"][0]["output"], "");
  EXPECT_GT(report["launches"][0]["compile_seconds"], 0);
  EXPECT_GT(report["launches"][0]["run_seconds"], 0);
  EXPECT_EQ(report["findings"], Json::parse(R"([{
    "kind": "out-of-bounds", "severity": "error", "message": "reads image[16], which has 16 floats", "count": 4,
    "file": "oob-helper-function.cl", "line": 6, "column": 12, "kernel": "vertical_edges",
    "work_item": [0, 3, 0], "group": [0, 1, 0], "work_items": 4,
    "related": [{"message": "in 'sample', called from here", "file": "oob-helper-function.cl", "line": 14, "column": 19}]}])"));
}

TEST(Run, AKernelNeedsNoLaunchFile) {
  const Scratch scratch;
  write_npy(scratch.path("x.npy"), {{{Scalar::F32}, {2, 2}}, Bytes(16)});
  const ProcessResult result =
      kernscope({"run", "--arg", "a=2.5", project_file("samples/saxpy.cl"), "--global", "4", "--local", "2",
                 "--arg", "x=x.npy", "--arg", "y=float[4]:iota=1", "--arg", "n=4", "--out", "out/deep"},
                {.folder = scratch.path()});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(read_npy(scratch.path("out/deep/x.npy")).type.shape, ElementsAre(2, 2));
  EXPECT_THAT((KernelRun{.buffers = {{"y", read_npy(scratch.path("out/deep/y.npy"))}}}.values<float>("y")),
              ElementsAre(1, 2, 3, 4));
}

TEST(Run, BadInputIsStatus2WithItsCause) {
  Scratch scratch;
  const std::string saxpy = project_file("samples/saxpy.toml");
  const std::string source = project_file("samples/saxpy.cl");
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes{
      {{}, "a command is needed"},
      {{"rnu"}, "valid names: run, exec, debug"},
      {{"run"}, "file is required"},
      {{"run", "absent.toml"}, "cannot read absent.toml"},
      {{"run", scratch.write("bad.toml", "\nsource = 3")}, "bad.toml:2:10: error: 'source' needs a string"},
      {{"run", scratch.write("bad.cl", "kernel void k( {"), "--global", "1"}, "bad.cl:1:16: error: expected"},
      {{"run", scratch.write("k.il", ""), "--global", "1"}, "takes no kernel name and no sizes"},
      {{"run", saxpy, "--checks", "memroy"}, "did you mean 'memory'"},
      {{"run", saxpy, "--on", "gpu"}, "unknown back end 'gpu'"},
      {{"run", saxpy, "--threads", "0"}, "--threads"},
      {{"run", saxpy, "--timeout", "-1"}, "--timeout"},
      {{"run", saxpy, "--global", "4"}, "go with a kernel source"},
      {{"run", saxpy, "--out", scratch.path("bad.cl/x")}, "cannot make the folder"},
      {{"run", source}, "kernscope init"},
      {{"run", source, "--global", "4", "--arg", "b=1"}, "valid names: y, x, a, n"},
      {{"run", source, "--global", "4", "--arg", "x=what"}, "--arg x=what: a value is"},
  };
  for (const auto& [arguments, message] : mistakes) {
    const ProcessResult result = kernscope(arguments);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST(Run, AFailureStillGivesAJsonReport) {
  const ProcessResult result = kernscope({"run", "absent.toml", "--json"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(Json::parse(result.out)["failures"][0]["message"].get<std::string>(), HasSubstr("absent.toml"));
}

TEST(Run, EveryHelpShowsExamples) {
  for (const std::string command : {"--help", "run", "diff", "init", "devices"}) {
    const ProcessResult result = kernscope({command, "--help"});
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, HasSubstr("Examples:\n  kernscope "));
  }
}

}  // namespace
}  // namespace kernscope::core::test
