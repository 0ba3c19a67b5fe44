#pragma once

#include <QMainWindow>
#include <QTimer>

#include "gui/session/session.hpp"
#include "gui/widgets/theme.hpp"

class QLabel;
class QProgressBar;
class QStackedWidget;

namespace kernscope::core::gui {

class LaunchForm;
class MessageBar;
class SourcePanel;

/// Its name, which says where the settings are kept, and its style.
void set_up_application();

class MainWindow final : public QMainWindow {
 public:
  MainWindow();
  ~MainWindow() override;

  /// Asks first, if there are unsaved edits.
  void open(const QString& file);
  [[nodiscard]] Session& session() { return session_; }

 private:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

  // In menus.cpp.
  void add_file_menu();
  void add_debug_menu();
  void add_view_menu();
  QAction* add_command(QMenu& menu, const QString& title, const QString& keys,
                       const std::function<void()>& action);

  void add_panels();
  void arrange_panels();
  void show_panels(bool wanted);
  void show_form();
  void raise_panel(const QString& title);
  void follow_session();
  void refresh_state();
  void browse();
  void save_and_compile(bool runs);
  /// Does it at once, or when unsaved edits have been saved or dropped.
  void after_edits(const std::function<void()>& action);

  Session session_;
  QStackedWidget* pages_;
  SourcePanel* source_;
  LaunchForm* form_;
  MessageBar* errors_;
  QToolBar* toolbar_;
  QLabel* summary_;
  QProgressBar* progress_;
  QTimer busy_timer_;
  QAction* stop_ = nullptr;
  QList<QAction*> motions_;
  QList<QAction*> file_actions_;
  QList<QDockWidget*> panels_;
  QByteArray layout_;  ///< While the panels are hidden.
  bool has_panels_ = false;
  bool may_close_ = false;
  bool is_slow_ = false;  ///< The session has been busy for long enough to say so.
  std::size_t findings_seen_ = 0;
};

}  // namespace kernscope::core::gui
