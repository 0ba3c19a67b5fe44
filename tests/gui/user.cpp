#include "tests/gui/user.hpp"

#include <QApplication>
#include <QComboBox>
#include <QContextMenuEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QTabBar>
#include <QTextBlock>

#include "gui/source/source_editor.hpp"

namespace kernscope::core::test {
namespace {

void add_rows(const QAbstractItemModel& model, const QModelIndex& parent, std::vector<std::string>& rows) {
  for (int row = 0; row < model.rowCount(parent); ++row) {
    QStringList cells;
    for (int column = 0; column < model.columnCount(); ++column)
      cells << model.index(row, column, parent).data().toString();
    if (cells.front() != "\u2026") rows.push_back(cells.join(" | ").toStdString());
    add_rows(model, model.index(row, 0, parent), rows);
  }
}

}  // namespace

User::User() {
  window.show();
  window.activateWindow();
  if (!QTest::qWaitForWindowActive(&window)) throw std::runtime_error("the window did not open");
  wait_for([&] { return !window.session().profiles().empty(); });
}

void User::wait_for(const std::function<bool()>& condition) {
  constexpr int kTimeLimitMilliseconds = 120'000;
  if (!QTest::qWaitFor(condition, kTimeLimitMilliseconds))
    throw std::runtime_error("the window did not get there");
}

void User::settle() {
  QApplication::processEvents();
  if (waits) wait_for([&] { return !window.session().is_busy(); });
  QApplication::processEvents();
}

void User::open(const std::string& file) {
  window.open(QString::fromStdString(file));
  settle();
}

void User::press(const QKeySequence& keys) {
  // There is no window manager to bring the focus back from a dialog.
  window.activateWindow();
  wait_for([&] { return window.isActiveWindow(); });
  QTest::keySequence(QApplication::focusWidget() != nullptr ? QApplication::focusWidget() : &window, keys);
  settle();
}

void User::click(QWidget& widget, QPoint point, Qt::MouseButton button) {
  if (!widget.visibleRegion().contains(point))
    throw std::runtime_error("that part of " + widget.objectName().toStdString() + " cannot be seen");
  QTest::mouseClick(&widget, button, {}, point);
  settle();
}

void User::click(const QString& title) {
  auto& button = find<QPushButton>(title);
  click(button, button.rect().center());
}

void User::click_row(const QString& view, int row, int child) {
  auto& list = find<QAbstractItemView>(view);
  QModelIndex index = list.model()->index(row, 0);
  if (child >= 0) index = list.model()->index(child, 0, index);
  list.scrollTo(index);
  click(*list.viewport(), list.visualRect(index).center());
}

void User::click_margin(int line, Qt::MouseButton button) {
  const QTextCursor start(editor().document()->findBlockByNumber(line - 1));
  click(find("margin"), {8, scroll_to(start).y()}, button);
}

QPoint User::scroll_to(const QTextCursor& place) {
  if (!editor().viewport()->rect().contains(editor().cursorRect(place))) {
    editor().setTextCursor(place);
    editor().centerCursor();
    settle();
  }
  return editor().cursorRect(place).center();
}

void User::type(const QString& field, const QString& text, bool enters) {
  auto& widget = find<QLineEdit>(field);
  // A file dialog rewrites its field unless that has the focus, which needs the dialog to be active.
  widget.activateWindow();
  widget.setFocus();
  wait_for([&] { return widget.hasFocus(); });
  widget.selectAll();
  QTest::keyClicks(&widget, text);
  if (enters) QTest::keyClick(&widget, Qt::Key_Return);
  settle();
}

void User::choose(const QString& box, const QString& entry) {
  auto& widget = find<QComboBox>(box);
  const int index = widget.findText(entry, Qt::MatchStartsWith);
  if (index < 0) throw std::runtime_error("there is no entry " + entry.toStdString());
  widget.setCurrentIndex(index);
  Q_EMIT widget.activated(index);
  settle();
}

void User::choose_in_menu(const QString& entry) {
  auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
  if (menu == nullptr) throw std::runtime_error("no menu is open");
  for (QAction* action : menu->actions()) {
    if (!action->text().startsWith(entry)) continue;
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(action).center());
    settle();
    return;
  }
  throw std::runtime_error("the menu has no entry " + entry.toStdString());
}

void User::right_click_value(int row, int column) {
  auto& table = find<QAbstractItemView>("values");
  table.scrollTo(table.model()->index(row, column));
  const QPoint point = table.visualRect(table.model()->index(row, column)).center();
  QContextMenuEvent event(QContextMenuEvent::Mouse, point, table.viewport()->mapToGlobal(point));
  QApplication::sendEvent(table.viewport(), &event);
  settle();
}

void User::show_panel(const QString& title) {
  for (QTabBar* tabs : window.findChildren<QTabBar*>()) {
    for (int tab = 0; tabs->isVisible() && tab < tabs->count(); ++tab) {
      if (tabs->tabText(tab) == title) click(*tabs, tabs->tabRect(tab).center());
    }
  }
  settle();
}

gui::SourceEditor& User::editor() { return static_cast<gui::SourceEditor&>(find<QPlainTextEdit>("editor")); }

unsigned User::current_line() {
  for (const auto& [line, marks] : editor().marks()) {
    if (marks.is_current) return line;
  }
  return 0;
}

std::vector<std::string> User::rows(const QString& view) {
  std::vector<std::string> all;
  add_rows(*find<QAbstractItemView>(view).model(), {}, all);
  return all;
}

std::string User::text(const QString& name) {
  QWidget& widget = find(name);
  if (const auto* pages = qobject_cast<QPlainTextEdit*>(&widget)) return pages->toPlainText().toStdString();
  const auto* label = qobject_cast<QLabel*>(&widget);
  return (label != nullptr ? label : widget.findChild<QLabel*>())->text().toStdString();
}

}  // namespace kernscope::core::test
