#include <png.h>

#include "model/recording/recording.hpp"
#include "model/support/files.hpp"
#include "model/view/heat_map.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

class View : public testing::Test {
 protected:
  std::string view(std::vector<std::string> arguments, int status = 0) {
    arguments.insert(arguments.begin(), "view");
    const ProcessResult result = kernscope(arguments, {.folder = scratch.path()});
    EXPECT_EQ(result.status, status) << result.out << result.err;
    return status == 2 ? result.err : result.out;
  }

  Scratch scratch;
  std::string file = write_launch(scratch, "grid", R"(
    kernel void fill(global float* x) { int i = get_global_id(0); x[i] = i == 6 ? NAN : i; }
    kernel void negate(global float* x) { x[get_global_id(0)] *= -1; })",
                                  R"(
    [buffers.x]
    type = "float"
    shape = [3, 4]
    [buffers.still]
    type = "int"
    values = [5, 6]
    shape = [2]
    [[launch]]
    kernel = "fill"
    global = [11]
    args = ["x"]
    [[launch]]
    kernel = "negate"
    global = [2]
    args = ["x"])");
};

TEST_F(View, PrintsStatisticsAndValues) {
  EXPECT_EQ(view({file, "x[1:, ::2]"}), R"(x[1:, ::2]: float[3][4]
4 values: 0 never written, 1 NaN, 0 infinite, 0 zero
min 4 at [1][0], max 10 at [2][2], mean 7.333333, std 2.494438
[1][0]    4  nan
[2][0]    8   10
)");
  EXPECT_THAT(view({file, "x", "[2]"}), HasSubstr("[2][0]   8   9  10   ?\n"));
  EXPECT_THAT(view({file}),
              AllOf(HasSubstr("12 values: 1 never written, 1 NaN"), HasSubstr("still: int[2]")));
}

TEST_F(View, ShowsAnyMoment) {
  const auto second = [&](const char* flag, const char* launch) {
    return view({file, "x[0,1]", "--csv", "-", flag, launch});
  };
  EXPECT_EQ(second("--before", "1"), "\"\"\n");
  EXPECT_EQ(second("--after", "1"), "1\n");
  EXPECT_EQ(second("--before", "2"), "1\n");
  EXPECT_EQ(second("--after", "2"), "-1\n");
}

TEST_F(View, ReadsTheBytesAsOtherTypesAndShapes) {
  EXPECT_EQ(view({file, "x[0,2]", "--as", "uint", "--csv", "-"}), "1073741824\n");
  EXPECT_EQ(view({file, "still", "--as", "uchar4", "--csv", "-"}), "5,0,0,0\n6,0,0,0\n");
  EXPECT_EQ(view({file, "x[4]", "--shape", "-1,2", "--csv", "-"}), "8\n9\n");
}

TEST_F(View, ShortensALargeBufferUnlessToldNotTo) {
  const std::vector<std::string> large{scratch.write("k.cl", "kernel void k(global int* x) {}"),
                                       "x",
                                       "--global",
                                       "1",
                                       "--arg",
                                       "x=int[5000]:iota"};
  EXPECT_THAT(view(large), AllOf(HasSubstr("\n...\n"), HasSubstr(" 4999\n"), Not(HasSubstr(" 2500"))));
  std::vector<std::string> whole = large;
  whole.emplace_back("--all");
  EXPECT_THAT(view(whole), HasSubstr(" 2500"));
}

TEST_F(View, SavesAPictureAndATable) {
  view({file, "x", "--after", "1", "--png", "x.png", "--scale", "2", "--csv", "x.csv"});
  EXPECT_EQ(read_text(scratch.path("x.csv")), "0,1,2,3\n4,5,nan,7\n8,9,10,\n");
  png_image image{.version = PNG_IMAGE_VERSION};
  ASSERT_NE(png_image_begin_read_from_file(&image, scratch.path("x.png").c_str()), 0);
  ASSERT_EQ(std::pair(image.width, image.height), std::pair(8U, 6U));
  std::array<std::array<Colour, 8>, 6> pixels{};
  ASSERT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
  using Kind = HeatMap::Kind;
  EXPECT_EQ(pixels[1][1], colour_of({Kind::Finite, 0}));
  EXPECT_EQ(pixels[2][2], colour_of({Kind::Finite, 0.5}));
  EXPECT_EQ(pixels[3][5], colour_of({Kind::NaN}));
  EXPECT_EQ(pixels[5][7], colour_of({Kind::NeverWritten}));
}

TEST_F(View, DrawsInColourOnlyOnATerminal) {
  EXPECT_THAT(view({file, "x", "--heat", "--range", "0:8"}), HasSubstr("\n..-=\n+*N%\n@@@?\n"));
  EXPECT_THAT(
      kernscope({"view", file, "x", "--heat"}, {.environment = {"TERM=xterm", "NO_COLOR="}, .terminal = true})
          .out,
      HasSubstr("48;2;255;64;0m\u2580"));
}

TEST_F(View, OpensAnArrayFile) {
  kernscope({"run", file, "--out", scratch.path()});
  EXPECT_EQ(view({"x.npy", "[0,1:3]", "--csv", "-"}), "-1\n2\n");
  EXPECT_THAT(view({"still.npy"}), HasSubstr("[0]  5  6\n"));
}

TEST_F(View, OpensADeviceAndItsRecording) {
  SKIP_WITHOUT_OPENCL();
  ASSERT_EQ(kernscope({"record", file, "--on", "opencl", "-o", scratch.path("gpu.ksr")}).status, 0);
  const auto row = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"x[0,1:]", "--csv", "-", "--before", "2"});
    return view(arguments);
  };
  EXPECT_EQ(row({file, "--on", "opencl"}), "1\n2\n3\n");
  EXPECT_EQ(row({file, "--on", "gpu.ksr"}), "1\n2\n3\n");
  EXPECT_THAT(view({"gpu.ksr", "still"}), HasSubstr("5  6"));

  std::filesystem::remove(file);
  EXPECT_EQ(row({"gpu.ksr"}), "1\n2\n3\n");
  EXPECT_THAT(view({"gpu.ksr", "still"}, 2), HasSubstr("only the buffers that have changed: x"));
  Recording untyped = read_recording(scratch.path("gpu.ksr"));
  untyped.runs[0].types.clear();
  write_recording(untyped);
  EXPECT_EQ(view({"gpu.ksr", "x[2]", "--as", "float", "--csv", "-"}), "2\n");
}

TEST_F(View, AsksWhichOfARecordingsRuns) {
  const std::string recording = project_file("samples/recordings/opencl.ksr");
  EXPECT_THAT(view({recording}, 2), HasSubstr("--run"));
  EXPECT_EQ(view({recording, "total", "--run", "reduce.toml", "--csv", "-"}), "500500\n");
}

TEST_F(View, ShowsTheBufferOfAFaultyRunAndFails) {
  EXPECT_THAT(view({project_file("samples/bugs/missing-guard.toml"), "out"}, 1), HasSubstr("1000 values"));
}

TEST_F(View, RefusesWrongRequestsAndWritesNothing) {
  EXPECT_THAT(view({file, "y"}, 2), HasSubstr("unknown buffer 'y'"));
  EXPECT_THAT(view({file, "--heat"}, 2), HasSubstr("x and still"));
  EXPECT_THAT(view({file, "x", "--after", "3"}, 2), HasSubstr("no launch 3"));
  EXPECT_THAT(view({file, "x", "--as", "flot"}, 2), HasSubstr("flot"));
  EXPECT_THAT(view({file, "x", "--range", "5:1"}, 2), HasSubstr("LOW:HIGH"));
  EXPECT_THAT(view({file, "x[3]", "--csv", "x.csv"}, 2), HasSubstr("outside"));
  EXPECT_THAT(view({file, "x[1:1]", "--png", "x.png", "--csv", "x.csv"}, 2), HasSubstr("empty"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("x.csv")));
}

}  // namespace
}  // namespace kernscope::core::test
