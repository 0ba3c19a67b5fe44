// Times the inspector on a large buffer and a large launch, beside small ones.

#include <fmt/format.h>

#include <QApplication>
#include <QScrollBar>
#include <algorithm>
#include <array>

#include "gui/widgets/map_view.hpp"
#include "model/support/stopwatch.hpp"
#include "tests/gui/display.hpp"
#include "tests/gui/user.hpp"

namespace kernscope::core::test {
namespace {

double median_of(int runs, const std::function<void(int)>& action) {
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const Stopwatch clock;
    action(run);
    times.push_back(1e3 * clock.seconds());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// In milliseconds: opening the buffer, scrolling, zooming, and drawing the range map.
std::array<double, 4> measure(User& user, int side) {
  Scratch scratch;
  scratch.write("k.cl",
                "kernel void k(global float* x) {\n  size_t i = get_global_id(0);\n  if (i % 1000 != 7) x[i] "
                "= i % 99991 == 1 ? NAN : sin(i * 1e-5f);\n}");
  user.open(scratch.write("k.toml",
                          fmt::format("source = 'k.cl'\n[buffers.a]\ntype = 'int'\nshape = "
                                      "[1]\n[buffers.x]\ntype = 'float'\nshape = [{0}, {0}]\n"
                                      "[[launch]]\nkernel = 'k'\nglobal = [{1}]\nlocal = [256]\nargs = ['x']",
                                      side, side * side)));
  std::vector<double> opening;
  for (int run = 0; run < 5; ++run) {
    user.choose("buffer", "a");
    user.press(Qt::CTRL | Qt::Key_R);
    opening.push_back(median_of(1, [&](int) {
      user.choose("buffer", "x");
      user.window.repaint();
    }));
  }
  std::ranges::sort(opening);
  user.type("work-item", QString::number(side * side / 2));
  auto& table = user.find<QAbstractItemView>("values");
  QWidget& map = user.find("buffer map");
  return {opening[opening.size() / 2],
          median_of(21,
                    [&](int run) {
                      table.verticalScrollBar()->setValue(run * side / 21);
                      table.viewport()->repaint();
                    }),
          median_of(21,
                    [&](int run) {
                      QTest::keyClick(&map, run % 8 < 4 ? Qt::Key_Plus : Qt::Key_Minus);
                      map.repaint();
                    }),
          median_of(21, [&](int) { user.find("range map").repaint(); })};
}

}  // namespace
}  // namespace kernscope::core::test

int main(int argc, char** argv) {
  try {
    const kernscope::core::test::Display display;
    const QApplication application(argc, argv);
    kernscope::core::gui::set_up_application();
    kernscope::core::test::User user;
    const auto large = kernscope::core::test::measure(user, 4096);
    const auto small = kernscope::core::test::measure(user, 512);
    fmt::print("\nThe inspector with 4096x4096 floats and work-items, against 512x512\n");
    const std::array names{"open the buffer", "scroll", "zoom", "draw the range"};
    for (std::size_t part = 0; part < names.size(); ++part)
      fmt::print("  {:18} {:9.2f} ms {:10.2f} ms {:9.4f}\n", names.at(part), large.at(part), small.at(part),
                 large.at(part) / small.at(part));
    fmt::print("  opening, target at most 500 ms: {}\n", large[0] <= 500 ? "met" : "MISSED");
    return large[0] <= 500 ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 2;
  }
}
