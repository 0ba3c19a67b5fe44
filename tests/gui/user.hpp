#pragma once

#include <QAbstractItemView>
#include <QTest>
#include <QTextCursor>

#include "gui/window/main_window.hpp"

namespace kernscope::core::gui {
class SourceEditor;
}

namespace kernscope::core::test {

/// Works the real window with the mouse and the keys. Each call waits until the window is idle again, and
/// throws if something is not where a user would need it.
class User {
 public:
  User();

  template <class Widget = QWidget>
  Widget& find(const QString& name) {
    for (Widget* widget : window.findChildren<Widget*>(name)) {
      if (widget->isVisible()) return *widget;
    }
    throw std::runtime_error("nothing shown is called " + name.toStdString());
  }

  void open(const std::string& file);
  void press(const QKeySequence& keys);
  /// A button by its title.
  void click(const QString& title);
  void click(QWidget& widget, QPoint point, Qt::MouseButton button = Qt::LeftButton);
  void click_row(const QString& view, int row, int child = -1);
  void click_margin(int line, Qt::MouseButton button = Qt::LeftButton);
  /// Brings a place in the editor into sight, however large the font is, and returns where it is shown.
  QPoint scroll_to(const QTextCursor& place);
  /// Replaces a field's text.
  void type(const QString& field, const QString& text, bool enters = true);
  /// The entry of a combo box, or of the open menu, that starts so.
  void choose(const QString& box, const QString& entry);
  void choose_in_menu(const QString& entry);
  void right_click_value(int row, int column);
  /// By its tab.
  void show_panel(const QString& title);

  gui::SourceEditor& editor();
  /// The line with the arrow; 0 if there is none.
  unsigned current_line();
  /// Each row's cells with " | " between them, and children after their parents.
  std::vector<std::string> rows(const QString& view);
  /// Of a label, a message bar or a text.
  std::string text(const QString& name);

  static void wait_for(const std::function<bool()>& condition);
  void settle();

  gui::MainWindow window;
  bool waits = true;
};

}  // namespace kernscope::core::test
