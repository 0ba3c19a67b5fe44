#include <QActionGroup>
#include <QDockWidget>
#include <QLabel>
#include <QMenuBar>
#include <QSettings>
#include <QStackedWidget>
#include <QToolBar>

#include "gui/source/source_panel.hpp"
#include "gui/widgets/text.hpp"
#include "gui/window/main_window.hpp"
#include "gui/window/start_page.hpp"

namespace kernscope::core::gui {
namespace {

using debug::Motion;

struct MotionRow {
  const char* title;
  const char* short_title;
  const char* reverse_title;  ///< Null if it has no reverse.
  const char* key;
  Motion motion;
  Symbol symbol;
};

constexpr auto kMotions = std::to_array<MotionRow>({
    {"Continue", "Continue", "Continue backwards", "F5", Motion::Continue, Symbol::Run},
    {"Step over", "Over", "Step back over", "F10", Motion::Next, Symbol::Over},
    {"Step into", "Into", "Step back into", "F11", Motion::Step, Symbol::Into},
    {"Step out", "Out", "Step back out", "F12", Motion::Finish, Symbol::Out},
    {"Run to the next barrier", "Barrier", nullptr, "F8", Motion::Barrier, Symbol::Barrier},
    {"Run to the next launch", "Launch", "Go back to the launch's start", "F7", Motion::Launch,
     Symbol::Launch},
});

void put_on(QToolBar& toolbar, QAction* action, const QString& title, const QIcon& icon) {
  action->setIconText(title);
  action->setIcon(icon);
  toolbar.addAction(action);
}

}  // namespace

QAction* MainWindow::add_command(QMenu& menu, const QString& title, const QString& keys,
                                 const std::function<void()>& action) {
  QAction* command = menu.addAction(title, this, action);
  command->setObjectName(title);
  command->setShortcut(QKeySequence(keys));
  // A panel may float in a window of its own.
  command->setShortcutContext(Qt::ApplicationShortcut);
  command->setToolTip(keys.isEmpty() ? title : title + " (" + keys + ')');
  return command;
}

void MainWindow::add_file_menu() {
  QMenu& menu = *menuBar()->addMenu("&File");
  add_command(menu, "Open\u2026", "Ctrl+O", [this] { browse(); });
  QMenu* recent = menu.addMenu("Open recent");
  connect(&menu, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& file : recent_files())
      recent->addAction(caption(file), this, [this, file] { open(file); });
    recent->setEnabled(!recent->isEmpty());
  });
  add_command(menu, "Start page", "", [this] {
    show_panels(pages_->currentIndex() == 0 && session_.program());
    pages_->setCurrentIndex(pages_->currentIndex() == 0 && !session_.file().empty() ? 1 : 0);
    refresh_state();
  });
  menu.addSeparator();
  file_actions_ << add_command(menu, "Save and compile", "Ctrl+S", [this] { save_and_compile(false); });
  file_actions_ << add_command(menu, "Save and run", "Ctrl+R", [this] { save_and_compile(true); });
  QAction* form = add_command(menu, "Launch form", "", [this] { show_form(); });
  connect(&menu, &QMenu::aboutToShow, this,
          [this, form] { form->setEnabled(is_kernel_source(session_.file())); });
  menu.addSeparator();
  add_command(menu, "Quit", "Ctrl+Q", [this] { close(); });

  QMenu& search = *menuBar()->addMenu("&Search");
  file_actions_ << add_command(search, "Find\u2026", "Ctrl+F", [this] { source_->open_search(); });
  file_actions_ << add_command(search, "Find next", "F3", [this] { source_->find_next(false); });
  file_actions_ << add_command(search, "Find previous", "Shift+F3", [this] { source_->find_next(true); });
}

void MainWindow::add_debug_menu() {
  QMenu& menu = *menuBar()->addMenu("&Debug");
  file_actions_ << add_command(menu, "Restart", "Ctrl+Shift+F5", [this] { session_.reload(); });
  put_on(*toolbar_, file_actions_.back(), "Restart", icon_of(Symbol::Restart));
  stop_ = add_command(menu, "Stop", "Esc", [this] { session_.stop(); });
  put_on(*toolbar_, stop_, "Stop", icon_of(Symbol::Stop));
  for (const bool backwards : {false, true}) {
    menu.addSeparator();
    toolbar_->addSeparator();
    if (backwards) toolbar_->addWidget(new QLabel(" Backwards: "));
    for (const MotionRow& row : kMotions) {
      if (backwards && row.reverse_title == nullptr) continue;
      motions_ << add_command(menu, backwards ? row.reverse_title : row.title,
                              QString(backwards ? "Shift+" : "") + row.key,
                              [this, row, backwards] { session_.move({row.motion, backwards}); });
      put_on(*toolbar_, motions_.back(), row.short_title, icon_of(row.symbol, backwards));
    }
  }
  menu.addSeparator();
  toolbar_->addSeparator();
  QAction* together = add_command(menu, "Step the whole group", "Ctrl+G",
                                  [this] { session_.whole_group = !session_.whole_group; });
  together->setCheckable(true);
  put_on(*toolbar_, together, "Whole group", icon_of(Symbol::Group));
  file_actions_ << together;
  motions_ << add_command(menu, "Run to the cursor", "Ctrl+F10", [this] { source_->run_to_cursor(); });
  file_actions_ << add_command(menu, "Toggle breakpoint", "F9", [this] { source_->toggle_breakpoint(); });
  file_actions_ << add_command(menu, "Breakpoint with a condition\u2026", "Shift+F9",
                               [this] { source_->edit_condition(); });
}

void MainWindow::add_view_menu() {
  QMenu& menu = *menuBar()->addMenu("&View");
  for (const QDockWidget* panel : panels_) menu.addAction(panel->toggleViewAction());
  add_command(menu, "Reset the layout", "", [this] {
    layout_.clear();
    if (has_panels_) arrange_panels();
  });
  menu.addSeparator();
  auto* themes = new QActionGroup(this);
  for (const auto& [title, theme] :
       {std::pair("System colours", Theme::System), {"Light", Theme::Light}, {"Dark", Theme::Dark}}) {
    QAction* choice = themes->addAction(add_command(menu, title, "", [theme] {
      apply_theme(theme);
      QSettings().setValue("theme", static_cast<int>(theme));
    }));
    choice->setCheckable(true);
    choice->setChecked(QSettings().value("theme").toInt() == static_cast<int>(theme));
  }
}

}  // namespace kernscope::core::gui
