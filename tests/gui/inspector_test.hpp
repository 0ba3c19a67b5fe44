#pragma once

#include <QAbstractItemModelTester>
#include <QSettings>

#include "tests/gui/user.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {

using testing::StartsWith;

/// A fresh window, each of whose models is under Qt's tester.
class Inspector : public testing::Test {
 protected:
  Inspector() {
    for (const QAbstractItemView* view : user.window.findChildren<QAbstractItemView*>()) {
      if (!view->objectName().isEmpty())
        new QAbstractItemModelTester(view->model(), QAbstractItemModelTester::FailureReportingMode::Fatal,
                                     view->model());
    }
  }
  ~Inspector() override { QSettings().clear(); }

  /// Opens a launch of the kernel `k` with one buffer, `x`.
  void open_kernel(const std::string& source, const std::string& buffer, const std::string& sizes) {
    user.open(write_launch(scratch, "k", source,
                           "[buffers.x]\n" + buffer + "\n[[launch]]\nkernel = 'k'\nargs = ['x']\n" + sizes));
  }

  std::string value_at(int row, int column) {
    return user.find<QAbstractItemView>("values").model()->index(row, column).data().toString().toStdString();
  }

  Scratch scratch;
  User user;
};

inline const std::string kTour = project_file("tests/emulator/debugger/kernels/tour.toml");

}  // namespace kernscope::core::test
