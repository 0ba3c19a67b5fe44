#pragma once

#include <QFrame>
#include <functional>

#include "gui/widgets/theme.hpp"

class QHBoxLayout;
class QLabel;

namespace kernscope::core::gui {

/// A message with some buttons, which leaves the window usable. It hides until there is one.
class MessageBar final : public QFrame {
 public:
  using Choices = std::vector<std::pair<QString, std::function<void()>>>;

  explicit MessageBar(const char* name);

  /// Each choice hides it too.
  void tell(const QString& text, Ink tone, const Choices& choices = {{"Dismiss", {}}});

 private:
  void paintEvent(QPaintEvent* event) override;

  QLabel* label_;
  QHBoxLayout* buttons_;
  Ink tone_ = Ink::Error;
};

}  // namespace kernscope::core::gui
