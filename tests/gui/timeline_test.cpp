#include <QApplication>
#include <QLabel>

#include "gui/timeline/timeline_chart.hpp"
#include "model/report/trace_file.hpp"
#include "tests/gui/inspector_test.hpp"

namespace kernscope::core::test {
namespace {

using gui::TimelineChart;

TimelineChart& chart_of(User& user) { return static_cast<TimelineChart&>(user.find("timeline")); }

TEST_F(Inspector, TheTimelineShowsAProfileOfTheOpenFile) {
  user.open(project_file("samples/saxpy.toml"));
  user.show_panel("Timeline");
  user.click("Profile");
  const std::vector<std::string> totals = user.rows("totals");
  EXPECT_THAT(totals, testing::UnorderedElementsAre(StartsWith("saxpy | 1 | "), StartsWith("fill x"),
                                                    StartsWith("fill y"), StartsWith("read x"),
                                                    StartsWith("read y")));
  EXPECT_THAT(user.text("overall times"), HasSubstr("compile "));

  TimelineChart& chart = chart_of(user);
  user.click(chart, chart.place_of(0).center().toPoint());
  EXPECT_THAT(user.text("selected event"),
              testing::AnyOf(StartsWith("build saxpy.cl took "), StartsWith("wait took ")));
  const auto launch =
      std::ranges::find_if(totals, [](const std::string& row) { return row.starts_with("saxpy"); });
  user.click_row("totals", static_cast<int>(launch - totals.begin()));
  EXPECT_THAT(user.text("selected event"), StartsWith("saxpy took "));
}

TEST_F(Inspector, ATraceFileOpensInAWindowThatZooms) {
  const std::string file = scratch.path("trace.json");
  write_trace(file, {{Activity::Launch, "<b>long</b>", "emulator", "queue 1", 5, 0.75},
                     {Activity::Copy, "short", "emulator", "queue 2", 5.75, 0.25}});
  user.open(file);
  TimelineChart& chart = chart_of(user);
  ASSERT_TRUE(QTest::qWaitForWindowExposed(chart.window()));
  EXPECT_THAT(user.rows("totals"), ElementsAre("<b>long</b> | 1 | 750 ms", "short | 1 | 250 ms"));
  const QRectF whole = chart.place_of(1);
  EXPECT_NEAR(chart.place_of(0).width(), 3 * whole.width(), 1);
  EXPECT_GT(whole.top(), chart.place_of(0).bottom());
  const QImage picture = chart.grab().toImage();
  EXPECT_NE(picture.pixel(whole.center().toPoint()),
            picture.pixel(whole.center().toPoint() - QPoint(401, 0)));

  user.click(chart, whole.center().toPoint());
  EXPECT_EQ(user.text("selected event"), "short took 250 ms, from 750 ms, on emulator");
  QTest::keyClick(&chart, Qt::Key_Plus);
  QTest::keyClick(&chart, Qt::Key_Right);
  EXPECT_NEAR(chart.place_of(1).width(), 1.5 * whole.width(), 1);
  QTest::keyClick(&chart, Qt::Key_Home);
  EXPECT_EQ(chart.place_of(1), whole);
}

TEST_F(Inspector, AFileThatIsNoTraceIsExplained) {
  for (const auto& [text, cause] :
       {std::pair("{", "damaged"),
        {"[]", "not a trace that Kernscope wrote"},
        {R"({"otherData": {"kernscope_format": 2}})", "has format 2"},
        {R"({"otherData": {"kernscope_format": 1}, "traceEvents": [3]})", "damaged"}}) {
    user.open(scratch.write("other.json", text));
    EXPECT_THAT(user.text("trace notice"), AllOf(StartsWith("other.json: "), HasSubstr(cause)));
    user.find("trace window").close();
  }
}

}  // namespace
}  // namespace kernscope::core::test
