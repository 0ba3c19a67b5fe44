#pragma once

#include <QFileSystemWatcher>
#include <QWidget>

#include "gui/session/session.hpp"

class QLineEdit;
class QTabWidget;

namespace kernscope::core::gui {

class MessageBar;
class SourceEditor;

/// The session's files, each in a tab.
class SourcePanel final : public QWidget {
 public:
  explicit SourcePanel(Session& session);
  ~SourcePanel() override;

  [[nodiscard]] bool has_unsaved_edits() const;
  /// Returns false, having said why, if a file was left unsaved.
  bool save_all();

  // At the cursor.
  void toggle_breakpoint();
  void edit_condition();
  void run_to_cursor();
  void open_search();
  void find_next(bool backwards);

 private:
  [[nodiscard]] std::vector<SourceEditor*> editors() const;
  [[nodiscard]] SourceEditor* present() const;
  /// Opens it if need be; null if it cannot be read.
  SourceEditor* editor_for(const std::string& file);
  void show_place(const SourceLocation& where);
  void refresh(bool has_moved);
  void show_remarks();
  void note_edit(SourceEditor& editor);

  bool save(SourceEditor& editor);
  void check_disk(SourceEditor& editor);
  void tell_of_conflict(SourceEditor& editor);

  void toggle_breakpoint(const SourceLocation& where);
  void edit_condition(const SourceLocation& where);
  void apply_condition();
  void show_value(const QString& expression, QPoint point);
  /// Nothing, having said why, if the debugger does not know that line.
  std::optional<SourceLocation> place_of(const SourceEditor* editor, unsigned line);

  Session& session_;
  QTabWidget* tabs_;
  MessageBar* notice_;
  MessageBar* remarks_;
  QLineEdit* search_;
  QLineEdit* condition_;
  QWidget* search_row_;
  QWidget* condition_row_;
  SourceLocation conditioned_;
  QFileSystemWatcher watcher_;
};

}  // namespace kernscope::core::gui
