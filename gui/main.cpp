#include <QApplication>
#include <QCommandLineParser>
#include <cstdio>

#include "gui/main_window.hpp"

int main(int argc, char** argv) {
  // Qt would abort.
  if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
      qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
    std::fputs("kernscope: error: the inspector needs a display; without one, try 'kernscope debug'\n",
               stderr);
    return static_cast<int>(kernscope::Verdict::BackendFailed);
  }
  const QApplication application(argc, argv);
  kernscope::gui::set_up_application();
  QCommandLineParser parser;
  parser.addHelpOption();
  parser.addPositionalArgument("FILE", "A launch file or a kernel's source", "[FILE]");
  parser.process(application);
  kernscope::gui::MainWindow window;
  window.show();
  if (!parser.positionalArguments().isEmpty()) window.open(parser.positionalArguments().front());
  return QApplication::exec();
}
