// kernscope-screenshots FOLDER [--all]: the manual's pictures, and with --all those of every other view.

#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QScreen>
#include <cstdio>

#include "tests/gui/display.hpp"
#include "tests/gui/user.hpp"

namespace kernscope::core::test {
namespace {

class Photographer : public User {
 public:
  Photographer(const QString& folder, bool takes_all) : folder_(folder), takes_all_(takes_all) {
    folder_.mkpath(".");
  }

  void take_all() {
    shoot("start", false);
    stepping();
    finding();
    comparing();
    open(project_file("samples/histogram.toml"));
    show_panel("Timeline");
    click("Profile");
    shoot("timeline", false);
    open(project_file("samples/cuda/scan.cu"));
    type_template();
    shoot("form", false);
  }

 private:
  void shoot(const QString& name, bool is_in_manual) {
    if (!is_in_manual && !takes_all_) return;
    QTest::qWait(200);
    // From the screen, so that menus show too.
    const QImage picture =
        window.screen()->grabWindow(0, window.x(), window.y(), window.width(), window.height()).toImage();
    if (!picture.save(folder_.filePath(name + ".png"), nullptr, 0))
      throw std::runtime_error("cannot save " + name.toStdString());
  }

  void stepping() {
    open(project_file("samples/reduce.toml"));
    shoot("opened", false);
    click_margin(7, Qt::RightButton);
    type("condition", "workitem 260 if stride == 32");
    press(Qt::Key_F5);
    type("watch", "partial[id + stride]");
    choose("buffer", "partial");
    press(Qt::Key_F10);
    shoot("inspector", true);
    right_click_value(0, 4);
    shoot("menu", false);
    QApplication::activePopupWidget()->close();
    show_panel("Lanes");
    type("lane expression", "partial[id]");
    type("lane expression", "id < stride");
    press(Qt::CTRL | Qt::Key_G);
    press(Qt::Key_F8);
    press(Qt::CTRL | Qt::Key_G);
    type("launch local", "2048", false);
    choose("fit device", "h100");
    shoot("lanes", false);
    show_panel("Breakpoints");
    shoot("breakpoints", false);
  }

  void finding() {
    gui::apply_theme(gui::Theme::Dark);
    open(project_file("samples/bugs/blur-edge.toml"));
    press(Qt::Key_F5);
    shoot("finding", true);
    show_panel("Buffers");
    find<QComboBox>("buffer").setCurrentIndex(1);
    settle();
    shoot("dark-buffers", false);
    gui::apply_theme(gui::Theme::System);
  }

  void comparing() {
    open(project_file("samples/bugs/blur-edge.toml"));
    show_panel("Compare");
    shoot("compare-empty", false);
    click("Compare");

    click("Go to its writer");
    shoot("compare", true);
  }

  void type_template() {
    auto& box = find<QComboBox>("kernel");
    QTest::keyClicks(&box, "scan<float, 128>");
    QTest::keyClick(&box, Qt::Key_Return);
    settle();
  }

  QDir folder_;
  bool takes_all_;
};

}  // namespace
}  // namespace kernscope::core::test

int main(int argc, char** argv) {
  try {
    const kernscope::core::test::Display display;
    const QApplication application(argc, argv);
    kernscope::core::gui::set_up_application();
    const QStringList arguments = QApplication::arguments();
    kernscope::core::test::Photographer(arguments.value(1, "."), arguments.contains("--all")).take_all();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "screenshots: %s\n", error.what());
    return 1;
  }
}
