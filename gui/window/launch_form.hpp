#pragma once

#include <QWidget>

#include "gui/session/session.hpp"
#include "model/languages/translate.hpp"

class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;

namespace kernscope::core::gui {

/// Stands in for the launch file of a bare kernel, and fills itself in from the kernel's signature.
class LaunchForm final : public QWidget {
 public:
  explicit LaunchForm(Session& session);

 private:
  void read_kernels();
  void show_kernel();
  void show_sockets(const std::vector<Socket>& sockets);
  void clear_fields();
  QLineEdit* add_field(const std::string& title, const std::string& name, const std::string& text);
  void launch();

  Session& session_;
  QComboBox* names_;
  QLineEdit* options_;
  QFormLayout* form_;
  QLabel* state_;
  std::vector<KernelSignature> kernels_;
  std::string source_text_;
  InlineLaunch launch_;
  std::vector<std::pair<std::string*, QLineEdit*>> sizes_;  ///< With their places in `launch_`.
  std::vector<std::pair<std::string, QLineEdit*>> arguments_;
};

}  // namespace kernscope::core::gui
