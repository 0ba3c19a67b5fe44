#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

class Diff : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_OPENCL(); }

  /// `x` is a 2 by 2 buffer, with `keys` in its table.
  std::string write_disagreement(const std::string& keys = "") {
    return write_launch(scratch, "k",
                        kWhereAmI + "kernel void k(global float* x) { if (EMULATED) x[2] += 0.5f; }",
                        "buffers.x = { type = 'float', shape = [2, 2], fill = 1" + keys +
                            " }\nlaunch = [{ kernel = 'k', global = 1, args = ['x'] }]");
  }

  /// The second of three launches goes wrong, in `b`, and the third passes that on to `c`.
  std::string write_chain() {
    return write_launch(scratch, "chain", kWhereAmI + R"(
      kernel void twice(global int* to, global const int* from) { to[get_global_id(0)] = 2 * from[get_global_id(0)]; }
      kernel void wrong(global int* x) { if (get_global_id(0) == 5) x[5] += EMULATED; })",
                        R"(buffers.a = { type = 'int', shape = 8, iota = 0 }
      buffers.b = { type = 'int', shape = 8 }
      buffers.c = { type = 'int', shape = 8 }
      launch = [{ kernel = 'twice', global = 8, args = ['b', 'a'] }, { kernel = 'wrong', global = 8, args = ['b'] },
                { kernel = 'twice', global = 8, local = 2, args = ['c', 'b'] }])");
  }

  Scratch scratch;
};

TEST_F(Diff, TheCorrectSamplesAgreeWithTheDevice) {
  std::vector<std::string> arguments{"diff", "--against", "opencl"};
  for (const auto& entry : std::filesystem::directory_iterator(project_file("samples"))) {
    if (entry.path().extension() == ".toml") arguments.push_back(entry.path());
  }
  EXPECT_GE(report_of(arguments, 0)["comparisons"].size(), 8U);
}

TEST_F(Diff, ADifferenceIsAMismatchUnlessTolerated) {
  const std::string file = write_disagreement();
  const ProcessResult strict = kernscope({"diff", file, "--against", "opencl"});
  EXPECT_EQ(strict.status, 1);
  EXPECT_THAT(strict.out,
              AllOf(HasSubstr("x[1][0] is 1.5 on emulator but 1 on opencl:0; 1 of 4 values differs"),
                    HasSubstr("(tolerance: abs 1e-05 or rel 1e-05, the default)"),
                    HasSubstr("0.5 absolute, 0.5 relative and 4194304 ulp"),
                    HasSubstr("3 at 0, 1 beyond 4096"), HasSubstr("cause: unknown")));
  const ProcessResult lenient = kernscope({"diff", file, "--against", "opencl", "--abs", "0.5"});
  EXPECT_EQ(lenient.status, 0);
  EXPECT_THAT(lenient.out, HasSubstr("x: 4 values within abs 0.5"));
}

TEST_F(Diff, ABuffersOwnToleranceComesBeforeTheFlags) {
  const Json report = report_of(
      {"diff", write_disagreement(", tolerance = { rel = 0.5 }"), "--against", "opencl", "--bits"}, 0);
  EXPECT_EQ(report["comparisons"][0]["tolerance"]["from"], "launch file");
  EXPECT_THAT(kernscope({"diff", write_disagreement(", tolerance = 0.5"), "--against", "opencl"}).err,
              HasSubstr("k.toml:2:"));
}

TEST_F(Diff, GivesTheRegionAndTheWriterOfTheWorstElements) {
  const Json comparison =
      report_of({"diff", project_file("tests/cases/causes/opencl/bounds.toml"), "--against", "opencl"},
                1)["comparisons"][1];
  EXPECT_EQ(comparison["differing"], 6);
  EXPECT_EQ(comparison["region"], "only the last column");
  ASSERT_EQ(comparison["worst"].size(), 5U);
  for (const Json& value : comparison["worst"]) {
    EXPECT_EQ(value["writer"]["line"], 7);
    EXPECT_EQ(value["writer"]["work_item"], Json::array({7, value["index"][0], 0}));
  }
}

TEST_F(Diff, NamesTheFirstLaunchThatDiffersOnEqualInputs) {
  const std::string file = write_chain();
  const std::string recording = scratch.path("r.ksr");
  ASSERT_EQ(kernscope({"record", file, "--on", "opencl", "-o", recording}).status, 0);
  for (const auto& [first, second] : {std::pair<std::string, std::string>("emulator", "opencl"),
                                      {"emulator", recording},
                                      {"opencl", "emulator"}}) {
    const Json last = report_of({"diff", file, "--on", first, "--against", second}, 1)["comparisons"][2];
    EXPECT_EQ(last["first_differing_launch"], 2) << last;
    EXPECT_EQ(last["explanation"]["buffer"], "b");
    EXPECT_EQ(last["worst"][0]["writer"]["launch"], 3);
    EXPECT_EQ(last["worst"][0]["writer"]["group"], Json::array({2, 0, 0}));
  }
  EXPECT_THAT(kernscope({"diff", file, "--against", "opencl"}).out,
              HasSubstr("launch 2 of 3, 'wrong', is the first whose results differ on equal inputs"));
}

TEST_F(Diff, ExperimentsLeaveNoTraceInAProgramsVariables) {
  // Spoiling the racy write also spoils `kept`, which in truth is the same on both sides.
  const std::string file = write_launch(scratch, "k", R"(
    global int kept;
    kernel void racy(global int* a) {
      local int tile[64];
      size_t id = get_local_id(0);
      tile[id] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      tile[id] = 1;
      a[id] = tile[63 - id];
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id == 0) kept = tile[0];
    }
    kernel void add(global int* b, global const int* a) { b[get_global_id(0)] = a[get_global_id(0)] + kept; })",
                                        R"(options = '-cl-std=CL2.0'
    buffers.a = { type = 'int', shape = 64 }
    buffers.b = { type = 'int', shape = 64 }
    launch = [{ kernel = 'racy', global = 64, args = ['a'] }, { kernel = 'add', global = 64, args = ['b', 'a'] }])");
  const std::string recording = scratch.path("r.ksr");
  ASSERT_EQ(kernscope({"record", file, "--on", "emulator", "--seed", "100", "-o", recording}).status, 1);
  const Json explanation =
      report_of({"diff", file, "--against", recording}, 1)["comparisons"][1]["explanation"];
  EXPECT_EQ(explanation["buffer"], "a") << explanation;
}

TEST_F(Diff, FindsASmallDifferenceThatALaterLaunchEnlarges) {
  const std::string file = write_launch(scratch, "k", kWhereAmI + R"(
    kernel void first(global float* x) { *x += EMULATED * 0x1p-22f; }
    kernel void second(global float* x) { *x = (*x - 1) * 1e6f; })",
                                        R"(buffers.x = { type = 'float', shape = 1, fill = 1 }
    launch = [{ kernel = 'first', global = 1, args = ['x'] }, { kernel = 'second', global = 1, args = ['x'] }])");
  const Json comparison = report_of({"diff", file, "--against", "opencl"}, 1)["comparisons"][0];
  EXPECT_EQ(comparison["first_differing_launch"], 1);
  EXPECT_THAT(comparison["explanation"]["message"].get<std::string>(), HasSubstr("later ones enlarge"));
}

TEST_F(Diff, LeavesOutAndCountsWhatNothingWrote) {
  // On the device, `unused` holds 7; in the emulator it is never written, and is copied all the same.
  const std::string file = write_launch(scratch, "k", kWhereAmI + R"(
    typedef struct { int used, unused; } Pair;
    kernel void k(global Pair* out) {
      Pair pair;
      pair.used = 1;
      if (!EMULATED) pair.unused = 7;
      out[get_global_id(0)] = pair;
    })",
                                        "buffers.out = { type = 'int', shape = [5, 2] }\nlaunch = [{ kernel "
                                        "= 'k', global = 3, args = ['out'] }]");
  for (const char* checks : {"all", "memory"}) {
    const Json comparison =
        report_of({"diff", file, "--against", "opencl", "--checks", checks}, 0)["comparisons"][0];
    EXPECT_EQ(comparison["compared"], 3);
    EXPECT_EQ(comparison["never_written"], 7);
  }
}

TEST_F(Diff, WhatOnlyTheDeviceWroteDiffers) {
  const std::string file = write_launch(
      scratch, "k", kWhereAmI + "kernel void k(global int* x) { x[EMULATED ? 0 : 2] = 9; x[0] = 1; }",
      "buffers.x = { type = 'int', shape = 4 }\nlaunch = [{ kernel = 'k', global = 1, args = ['x'] }]");
  const Json comparison = report_of({"diff", file, "--against", "opencl"}, 1)["comparisons"][0];
  EXPECT_EQ(comparison["worst"], Json::parse(R"([{"index": [2], "got": "0", "expected": "9"}])"));
  EXPECT_EQ(comparison["never_written"], 2);
}

TEST_F(Diff, TwoDevicesAreComparedWithoutTheEmulator) {
  const Json report =
      report_of({"diff", write_disagreement(), "--on", "opencl", "--against", "opencl", "--bits"}, 0);
  ASSERT_EQ(report["launches"].size(), 2U);
  for (const Json& launch : report["launches"]) EXPECT_EQ(launch["device"], "opencl:0");
}

TEST_F(Diff, ExplainingCanBeLeftOut) {
  const Json comparison =
      report_of({"diff", write_disagreement(), "--against", "opencl", "--no-explain"}, 1)["comparisons"][0];
  EXPECT_EQ(comparison["differing"], 1);
  EXPECT_FALSE(comparison.contains("explanation"));
}

TEST_F(Diff, OneBrokenFileDoesNotStopTheRest) {
  const ProcessResult result =
      kernscope({"diff", "absent.toml", project_file("samples/saxpy.toml"), "--against", "opencl"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("saxpy on opencl:0"));
}

TEST_F(Diff, AMissingDeviceIsStatus3) {
  for (const char* device : {"opencl:99", "cuda:99"}) {
    EXPECT_EQ(kernscope({"diff", project_file("samples/saxpy.toml"), "--against", device}).status, 3);
  }
}

}  // namespace
}  // namespace kernscope::core::test
