#include <QApplication>
#include <QCommandLineParser>
#include <cstdio>

#include "gui/timeline/profile_view.hpp"
#include "gui/window/main_window.hpp"
#include "model/support/exhaustion.hpp"

int main(int argc, char** argv) {
  kernscope::core::exit_on_exhaustion();
  // Qt would abort.
  if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
      qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
    std::fputs("kernscope: error: the inspector needs a display; without one, try 'kernscope debug'\n",
               stderr);
    return static_cast<int>(kernscope::core::Verdict::BackendFailed);
  }
  const QApplication application(argc, argv);
  kernscope::core::gui::set_up_application();
  QCommandLineParser parser;
  parser.addHelpOption();
  parser.addPositionalArgument("FILE", "A launch file, a kernel's source or a .json trace", "[FILE]");
  parser.process(application);
  const QString file = parser.positionalArguments().value(0);
  if (kernscope::core::gui::is_trace_file(file)) {
    kernscope::core::gui::open_trace_window(file);
    return QApplication::exec();
  }
  kernscope::core::gui::MainWindow window;
  window.show();
  if (!file.isEmpty()) window.open(file);
  return QApplication::exec();
}
