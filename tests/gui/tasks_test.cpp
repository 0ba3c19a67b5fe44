// Whole tasks, from opening a file to the answer.

#include <QFileDialog>
#include <QPushButton>

#include "gui/source/source_editor.hpp"
#include "gui/widgets/map_view.hpp"
#include "tests/gui/inspector_test.hpp"

namespace kernscope::core::test {
namespace {

TEST_F(Inspector, GoesFromAnOutOfBoundsFindingToItsLineAndVariables) {
  const std::vector<std::string> samples = user.rows("samples");
  const auto sample = std::ranges::find_if(
      samples, [](const std::string& row) { return row.starts_with("bugs/blur-edge.toml"); });
  user.click_row("samples", static_cast<int>(sample - samples.begin()));
  EXPECT_THAT(user.window.windowTitle().toStdString(), StartsWith("blur-edge.toml"));
  user.click("Run through");
  EXPECT_THAT(user.rows("launches"), ElementsAre(testing::MatchesRegex("1  blur \\| .* ms \\| 1")));
  EXPECT_THAT(user.rows("findings").at(0), StartsWith("out-of-bounds | blur-edge.cl:4 | reads image[3072]"));

  user.click_row("findings", 0);
  EXPECT_EQ(user.current_line(), 4U);
  EXPECT_THAT(user.text("remarks"), HasSubstr("which has 3072 floats"));
  EXPECT_THAT(user.text("summary"), HasSubstr("work-item (0, 47)"));
  EXPECT_THAT(user.rows("variables"), AllOf(Contains("y | 48 | int"), Contains("height | 48 | int")));
  EXPECT_THAT(user.rows("stack"), ElementsAre("pixel | blur-edge.cl:4", "blur | blur-edge.cl:10"));

  user.click_row("stack", 1);
  EXPECT_EQ(user.editor().cursor_line(), 10U);
  EXPECT_THAT(user.rows("variables"), AllOf(Contains("y | 47 | int"), Contains("dy | 1 | int")));
}

class InspectorOnSource : public Inspector, public testing::WithParamInterface<std::string> {};

TEST_P(InspectorOnSource, BreaksStepsStepsBackAndSwitchesWorkItem) {
  if (GetParam() == "tour_cuda") SKIP_WITHOUT_NVRTC();
  user.open(project_file("tests/emulator/debugger/kernels/" + GetParam() + ".toml"));
  user.click_margin(21, Qt::RightButton);
  user.type("condition", "i == 11");
  user.press(Qt::Key_F5);
  EXPECT_EQ(user.current_line(), 21U);
  EXPECT_EQ(user.editor().marks().at(21).items, 4U);
  user.type("watch", "tile[lane]");
  EXPECT_EQ(user.rows("variables").at(0), "tile[lane] | <never written> | float");

  user.press(Qt::Key_F10);
  EXPECT_EQ(user.current_line(), 22U);
  EXPECT_EQ(user.editor().marks().at(21).items, 3U);
  EXPECT_EQ(user.rows("variables").at(0), "tile[lane] | 122 | float");
  const QAbstractItemModel& variables = *user.find<QAbstractItemView>("variables").model();
  EXPECT_EQ(variables.index(0, 1).data(Qt::ForegroundRole), gui::ink(gui::Ink::Changed));
  EXPECT_FALSE(variables.index(1, 1).data(Qt::ForegroundRole).isValid());

  user.press(Qt::SHIFT | Qt::Key_F10);
  EXPECT_EQ(user.current_line(), 21U);
  EXPECT_EQ(user.rows("variables").at(0), "tile[lane] | <never written> | float");
  user.press(Qt::Key_F11);
  EXPECT_EQ(user.current_line(), 9U);

  user.show_panel("Lanes");
  user.type("lane expression", "*from");
  EXPECT_THAT(user.rows("lanes").at(3), testing::MatchesRegex("11 \\| 3 \\| ready \\| tour.c.:9 \\| 11"));
  user.click_row("lanes", 1);
  EXPECT_THAT(user.rows("variables"), Contains("i | 9 | int"));
  user.type("work-item", "14");
  EXPECT_THAT(user.text("summary"), HasSubstr("work-item 14"));
  user.click(user.find("range map"), {10, user.window.fontMetrics().height() + 10});
  EXPECT_THAT(user.text("summary"), AllOf(HasSubstr("back at its start"), HasSubstr("work-item 0")));
}

INSTANTIATE_TEST_SUITE_P(Of, InspectorOnSource, testing::Values("tour", "tour_cuda"),
                         [](const auto& info) { return info.param; });

TEST_F(Inspector, DiffsAgainstADeviceDownToTheWritingLine) {
  SKIP_WITHOUT_OPENCL();
  open_kernel(kWhereAmI + R"(kernel void k(global float* x) {
    int i = get_global_id(0);
    x[i] = i;
    if (i == 700) x[i] += EMULATED ? 1 : 1.5f;
  })",
              "type = 'float'\nshape = [32, 32]", "global = [1024]\nlocal = [64]");
  user.show_panel("Compare");
  user.choose("against", "opencl:0");
  user.click("Compare");
  EXPECT_THAT(user.text("cause"), AllOf(StartsWith("Cause"), HasSubstr("1 of 1024 values differs")));
  EXPECT_THAT(user.rows("worst"), ElementsAre("[21][28] | 701 | 701.5 | k.cl:5"));

  auto& errors = static_cast<gui::MapView&>(user.find("error map"));
  QTest::keyClick(&errors, Qt::Key_Plus);
  EXPECT_GT(errors.zoom().scale, 0);
  EXPECT_EQ(static_cast<gui::MapView&>(user.find("emulator map")).zoom(), errors.zoom());
  user.click(errors, errors.cell_rect(21 * 32 + 27).center().toPoint());
  EXPECT_THAT(user.text("compared element"), StartsWith("x[21][27] is 699"));
  user.click_row("worst", 0);
  user.click("Go to its writer");
  EXPECT_EQ(user.current_line(), 5U);
  EXPECT_THAT(user.rows("variables"), Contains("i | 700 | int"));

  user.choose("tolerance kind", "within absolute");
  user.type("tolerance", "0.5");
  EXPECT_THAT(user.text("cause"), StartsWith("All 1024 values agree"));
  user.show_panel("Buffers");
  EXPECT_EQ(user.find<QAbstractItemView>("values").currentIndex().data(), "700");
}

TEST_F(Inspector, DiffsAgainstARecordingAndSaysIfThatIsStale) {
  user.open(project_file("samples/reduce.toml"));
  user.show_panel("Compare");
  user.choose("against", "A recording");
  QDialog& dialog = *user.window.findChild<QFileDialog*>();
  user.type("fileNameEdit", QString::fromStdString(project_file("samples/recordings/opencl.ksr")), false);
  dialog.accept();
  user.settle();
  EXPECT_THAT(user.text("compared element"), HasSubstr("on the recording"));
  user.type("launch n", "999");
  user.click("Compare");
  EXPECT_THAT(user.text("compare notice"), HasSubstr("stale"));
}

TEST_F(Inspector, ShowsEitherSideOfARaceAndWhatKernelsPrint) {
  user.open(project_file("tests/emulator/debugger/kernels/faults.toml"));
  user.press(Qt::Key_F5);
  EXPECT_EQ(user.current_line(), 7U);
  user.click_row("findings", 0, 0);
  EXPECT_EQ(user.current_line(), 6U);
  for (int stop = 0; stop < 3; ++stop) user.press(Qt::Key_F5);
  EXPECT_THAT(user.rows("findings"), Contains(StartsWith("mismatch | faults.toml")));
  user.show_panel("Output");
  EXPECT_EQ(user.text("output"), "next is fetched\n");
}

TEST_F(Inspector, StaysUsableDuringAnEndlessLoop) {
  open_kernel(
      "kernel void k(global uint* x) {\n  for (uint turn = 0; turn != 1; turn += 2)\n    x[0] = turn;\n}",
      "type = 'uint'\nshape = [1]", "global = [1]");
  const auto run_on = [&] {
    user.waits = false;
    user.press(Qt::Key_F5);
    User::wait_for([&] { return user.text("summary").starts_with("Running"); });
    user.waits = true;
  };
  run_on();
  user.press(Qt::Key_Escape);
  EXPECT_THAT(user.text("summary"), StartsWith("Stopped."));
  EXPECT_THAT(user.rows("variables"), Contains(StartsWith("x | &x[0]")));
  run_on();
  user.click_margin(3);
  EXPECT_THAT(user.text("summary"), StartsWith("Breakpoint."));
  user.click_margin(3);
  run_on();
  user.open(kTour);
  EXPECT_THAT(user.text("summary"), StartsWith("Before launch 1 (sums)"));
}

TEST_F(Inspector, EditsALaunchUntilItFitsADevice) {
  user.open(project_file("samples/reduce.toml"));
  user.choose("fit device", "h100");
  user.type("launch global", "4096", false);
  user.type("launch local", "2048", false);
  EXPECT_THAT(user.text("fit"), HasSubstr("a group may have 1024"));
  user.click("Mend");
  EXPECT_THAT(user.text("fit"), HasSubstr("It fits"));
  user.type("launch n", "many", false);
  EXPECT_THAT(user.text("fit"), HasSubstr("'many' is not a number"));
  EXPECT_FALSE(user.find<QPushButton>("Apply").isEnabled());
  user.type("launch partial", "local:4096", false);
  user.type("launch n", "10");
  user.click("Run through");
  user.choose("buffer", "sums");
  EXPECT_EQ(value_at(0, 0), "55");
  EXPECT_EQ(user.window.session().program()->launches.at(0).local[0], 1024U);
  user.click("Undo the applied edits");
  EXPECT_EQ(user.window.session().program()->launches.at(0).local[0], 256U);
}

TEST_F(Inspector, OffersAFormForABareKernel) {
  user.open(scratch.write("two.cl",
                          "kernel void first() {}\nkernel void fill(global int* out, int value) { "
                          "out[get_global_id(0)] = value * SCALE; }"));
  EXPECT_THAT(user.text("remarks"), HasSubstr("SCALE"));
  user.type("options", "-D SCALE=3");
  user.choose("kernel", "fill");
  user.type("form out", "int[1024");
  user.click("Launch");
  EXPECT_THAT(user.text("errors"), HasSubstr("out=int[1024"));
  user.type("form out", "int[1024]");
  user.type("form value", "7");
  user.click("Launch");
  user.press(Qt::Key_F5);
  EXPECT_EQ(value_at(31, 31), "21");
}

TEST_F(Inspector, RemembersItsLayoutAndFiles) {
  user.open(kTour);
  user.find("Range map").close();
  user.window.close();
  User later;
  later.click_row("recent", 0);
  EXPECT_THAT(later.rows("launches"), testing::SizeIs(2));
  EXPECT_THROW(later.find("range map"), std::runtime_error);
}

TEST_F(Inspector, FitsASmallScreenWithEveryPanel) {
  user.open(kTour);
  for (const char* panel : {"Buffers", "Findings", "Lanes", "Compare", "Breakpoints", "Output", "Timeline"}) {
    user.show_panel(panel);
    EXPECT_EQ(user.window.size(), QSize(1280, 720)) << panel;
  }
  EXPECT_THROW(user.find("qt_toolbar_ext_button"), std::runtime_error);
}

TEST(GuiCommand, NeedsAFileAndADisplay) {
  EXPECT_EQ(kernscope({"gui", "missing.toml"}).status, 2);
  const ProcessResult blind =
      kernscope({"gui", kTour}, {{"DISPLAY=", "WAYLAND_DISPLAY=", "QT_QPA_PLATFORM="}});
  EXPECT_EQ(blind.status, 3);
  EXPECT_THAT(blind.err, HasSubstr("needs a display"));
  EXPECT_THAT(run_process({"ldd", kProgram}).out, AllOf(HasSubstr("libkernscope"), Not(HasSubstr("Qt"))));
}

}  // namespace
}  // namespace kernscope::core::test
