#include <random>

#include "model/recording/recording.hpp"
#include "model/support/files.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

const std::string kRecordedSource =
    "#include \"step.h\"\nkernel void k(global int* x, int n) { x[get_global_id(0)] += STEP * n; }\n";
const std::string kTables =
    "buffers.x = { type = 'int', shape = 65536, fill = 1 }\nlaunch = [{ kernel = 'k', global = 64, args = "
    "['x', 3] }]\n";

std::string with_replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

class Record : public testing::Test {
 protected:
  void SetUp() override {
    scratch.write("step.h", "#define STEP 2\n");
    file = write_launch(scratch, "k", kRecordedSource, kTables);
    ASSERT_EQ(kernscope({"record", file, "--on", "emulator", "-o", recording}).status, 0);
  }

  [[nodiscard]] std::string refusal() const {
    const ProcessResult result = kernscope({"diff", file, "--against", recording});
    EXPECT_EQ(result.status, 2);
    return result.err;
  }

  Scratch scratch;
  std::string file;
  std::string recording = scratch.path("r.ksr");
};

TEST_F(Record, IsSmallAndNamesItsDevice) {
  EXPECT_LT(read_bytes(recording).size(), 1000U);
  const Json report = report_of({"diff", file, "--against", recording, "--bits"}, 0);
  EXPECT_THAT(report["launches"][1]["device"].get<std::string>(),
              HasSubstr("recorded Kernscope's checked emulator"));
  EXPECT_EQ(report["comparisons"][0]["compared"], 65536);
}

TEST_F(Record, AStaleOneIsRefusedWithWhatChanged) {
  for (const auto& [tables, reason] :
       {std::pair(with_replaced(kTables, "fill = 1", "fill = 2"), "the input buffers changed"),
        std::pair(with_replaced(kTables, "3]", "4]"), "their arguments changed"),
        std::pair(with_replaced(kTables, "global = 64", "global = 32"), "their arguments changed"),
        std::pair("options = '-DX'\n" + kTables, "the compiler options changed")}) {
    write_launch(scratch, "k", kRecordedSource, tables);
    EXPECT_THAT(refusal(), AllOf(HasSubstr("stale"), HasSubstr(reason)));
  }
  write_launch(scratch, "k", kRecordedSource, kTables);
  scratch.write("step.h", "#define STEP 3\n");
  EXPECT_THAT(refusal(), HasSubstr("the source or a file that it includes changed"));
  file = write_launch(scratch, "other", kRecordedSource, kTables);
  EXPECT_THAT(refusal(), HasSubstr("has no run of"));
}

TEST_F(Record, StaysFreshWhenOnlyTheFormChanges) {
  scratch.write("moved/step.h", "#define STEP 2\r\n");
  const std::string moved = write_launch(
      scratch, "moved/renamed", with_replaced(kRecordedSource, "\n", "\r\n"),
      "# A comment.\n" + with_replaced(kTables, "fill = 1", "fill = 1, tolerance = { abs = 1 }"));
  EXPECT_EQ(kernscope({"diff", moved, "--against", recording}).status, 0);
}

TEST_F(Record, AnyDamageIsRefused) {
  const std::string whole = read_bytes(recording);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (int round = 0; round < 300; ++round) {
    std::string damaged = whole;
    const std::size_t at = random() % whole.size();
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << random() % 8);
    scratch.write("r.ksr", round % 2 == 0 ? damaged : whole.substr(0, at));
    EXPECT_THAT(input_error_of([&] { read_recording(recording); }), HasSubstr("recording"));
  }
  scratch.write("r.ksr", whole.substr(0, whole.size() - 1));
  EXPECT_THAT(refusal(), HasSubstr("damaged or cut short"));
  scratch.write("r.ksr", with_replaced(whole, "recording 1", "recording 2"));
  EXPECT_THAT(refusal(), HasSubstr("has format 2"));
}

TEST_F(Record, AFailedRunLeavesTheOldRecordingAndOtherFilesAlone) {
  const std::string before = read_bytes(recording);
  EXPECT_EQ(
      kernscope({"record", file, scratch.path("absent.toml"), "--on", "emulator", "-o", recording}).status,
      2);
  EXPECT_EQ(kernscope({"record", file, "--on", "opencl:99", "-o", recording}).status, 3);
  EXPECT_EQ(read_bytes(recording), before);
  EXPECT_THAT(kernscope({"record", file, "--on", "emulator", "-o", file}).err,
              HasSubstr("is not a recording"));
}

TEST(GpuRecordings, TheOpenclSamplesAgreeWithNvidiasDriver) {
  const Json report = report_of({"diff", "histogram.toml", "matmul.toml", "reduce.toml", "saxpy.toml",
                                 "--against", "recordings/opencl.ksr"},
                                0, {.folder = project_file("samples")});
  EXPECT_EQ(report["comparisons"].size(), 10U);
  EXPECT_THAT(report["launches"].back()["device"].get<std::string>(), HasSubstr("NVIDIA H"));
}

TEST(GpuRecordings, ThePtxSampleAgreesWithTheGpu) {
  const Json report = report_of({"diff", "cuda/square.toml", "--against", "recordings/cuda.ksr"}, 0,
                                {.folder = project_file("samples")});
  EXPECT_EQ(report["comparisons"][0]["compared"], 6);
}

TEST(GpuRecordings, TheCudaSamplesAgreeWithTheGpuBitForBit) {
  SKIP_WITHOUT_NVRTC();
  const Json report = report_of({"diff", "cuda", "--against", "recordings/cuda.ksr", "--bits"}, 0,
                                {.folder = project_file("samples")});
  EXPECT_EQ(report["comparisons"].size(), 3U);
}

}  // namespace
}  // namespace kernscope::core::test
