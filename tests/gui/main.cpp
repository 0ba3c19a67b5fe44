#include <gmock/gmock.h>

#include <QApplication>

#include "gui/window/main_window.hpp"
#include "tests/gui/display.hpp"
#include "tests/support/gtest/needed_toolkit.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  kernscope::core::test::NeededToolkit::watch();
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();
  const kernscope::core::test::Display display;
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  const QApplication application(argc, argv);
  kernscope::core::gui::set_up_application();
  return RUN_ALL_TESTS();
}
