#include "gui/source/source_panel.hpp"

#include <QShortcut>
#include <QTabWidget>
#include <QTextBlock>
#include <QToolTip>

#include "gui/source/line_marks.hpp"
#include "gui/widgets/layout.hpp"
#include "gui/widgets/message_bar.hpp"
#include "gui/widgets/text.hpp"
#include "library/session/debug/debug_text.hpp"

namespace kernscope::core::gui {
namespace {

QString name_of(const SourceEditor& editor) { return QFileInfo(editor.file().path()).fileName(); }

/// Returns whether there was one.
bool remove_breakpoints_at(debug::Debugger& debugger, const SourceLocation& where, int except = 0) {
  bool has_removed = false;
  for (const debug::Breakpoint& old : debugger.breakpoints()) {
    if (old.trigger != debug::Trigger::Line || old.where != where || old.id == except) continue;
    debugger.remove_breakpoint(old.id);
    has_removed = true;
  }
  return has_removed;
}

}  // namespace

SourcePanel::SourcePanel(Session& session)
    : session_(session),
      tabs_(new QTabWidget),
      notice_(new MessageBar("source notice")),
      remarks_(new MessageBar("remarks")),
      search_(text_field("search")),
      condition_(text_field("condition", "i == 3000, or workitem 3000, or group 2 if x < 0")) {
  tabs_->setObjectName("files");
  tabs_->setDocumentMode(true);
  search_row_ = row_of({new QLabel("Find"), search_, push_button("Next", [this] { find_next(false); }),
                        push_button("Previous", [this] { find_next(true); }),
                        push_button("Close", [this] { search_row_->hide(); })},
                       search_);
  condition_row_ = row_of(
      {plain_label({}, "conditioned line"), condition_, push_button("Set", [this] { apply_condition(); }),
       push_button("Cancel", [this] { condition_row_->hide(); })},
      condition_);
  column_of({notice_, tabs_, remarks_, search_row_, condition_row_}, tabs_, this);
  for (QWidget* row : {search_row_, condition_row_}) {
    row->hide();
    new QShortcut(Qt::Key_Escape, row, row, [row] { row->hide(); }, Qt::WidgetWithChildrenShortcut);
  }
  connect(tabs_, &QTabWidget::currentChanged, this, [this] { show_remarks(); });
  connect(search_, &QLineEdit::returnPressed, this, [this] { find_next(false); });
  connect(condition_, &QLineEdit::returnPressed, this, [this] { apply_condition(); });

  // An editor that saves by renaming ends the watch on a file, but shows in its folder.
  const auto check_all = [this] {
    for (SourceEditor* editor : editors()) check_disk(*editor);
  };
  connect(&watcher_, &QFileSystemWatcher::fileChanged, this, check_all);
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, check_all);
  connect(&session, &Session::opened, this, [this] {
    const std::vector<SourceEditor*> old = editors();
    tabs_->clear();
    qDeleteAll(old);
    if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
      watcher_.removePaths(watched);
    notice_->hide();
    condition_row_->hide();
    editor_for(session_.file());
  });
  connect(&session, &Session::loaded, this, [this] {
    if (!has_unsaved_edits()) notice_->hide();
    if (!session_.program()) return;
    const bool is_new = std::ranges::count(editors(), path_key(session_.program()->plan.source.path),
                                           [](const SourceEditor* each) { return each->file().path(); }) == 0;
    for (const std::string& file : session_.program()->files) editor_for(file);
    if (is_new)
      show_place({session_.program()->plan.source.path, session_.program()->kernels.front().where.line});
  });
  connect(&session, &Session::updated, this, [this](bool has_moved) { refresh(has_moved); });
  connect(&session, &Session::place_wanted, this, [this](const SourceLocation& where) { show_place(where); });
}

// Tabs that go must not call back into a panel that has gone.
SourcePanel::~SourcePanel() { tabs_->disconnect(this); }

std::vector<SourceEditor*> SourcePanel::editors() const {
  std::vector<SourceEditor*> all(tabs_->count());
  for (int index = 0; index < tabs_->count(); ++index)
    all[index] = static_cast<SourceEditor*>(tabs_->widget(index));
  return all;
}

SourceEditor* SourcePanel::present() const { return static_cast<SourceEditor*>(tabs_->currentWidget()); }

SourceEditor* SourcePanel::editor_for(const std::string& file) {
  const QString key = path_key(file);
  for (SourceEditor* editor : editors()) {
    if (editor->file().path() == key) return editor;
  }
  SourceEditor* editor = nullptr;
  try {
    editor = new SourceEditor(key);
  } catch (const InputError&) {
    return nullptr;
  }
  tabs_->setTabToolTip(tabs_->addTab(editor, caption(name_of(*editor))), tooltip(key));
  watcher_.addPaths({key, QFileInfo(key).path()});
  editor->set_marks(line_marks(session_, key));
  editor->on_hover = [this](const QString& expression, QPoint point) { show_value(expression, point); };
  editor->on_margin = [this, editor](unsigned line, Qt::MouseButton button) {
    const std::optional<SourceLocation> where = place_of(editor, line);
    if (where && button == Qt::LeftButton) toggle_breakpoint(*where);
    if (where && button == Qt::RightButton) edit_condition(*where);
  };
  connect(editor, &QPlainTextEdit::modificationChanged, this, [this, editor] { note_edit(*editor); });
  connect(editor, &QPlainTextEdit::cursorPositionChanged, this, [this] { show_remarks(); });
  return editor;
}

void SourcePanel::show_place(const SourceLocation& where) {
  SourceEditor* editor = where.line != 0 ? editor_for(where.file) : nullptr;
  if (editor == nullptr) return;
  tabs_->setCurrentWidget(editor);
  editor->go_to_line(where.line);
}

void SourcePanel::refresh(bool has_moved) {
  for (SourceEditor* editor : editors()) editor->set_marks(line_marks(session_, editor->file().path()));
  if (has_moved && !session_.snapshot().frames.empty()) show_place(session_.snapshot().frames.front().where);
  show_remarks();
}

// Beside a long line there is no room for them.
void SourcePanel::show_remarks() {
  const SourceEditor* editor = present();
  const LineMarks marks = editor != nullptr ? editor->marks_of(editor->textCursor().block()) : LineMarks{};
  if (marks.remark.isEmpty()) remarks_->hide();
  if (!marks.remark.isEmpty()) remarks_->tell(marks.remark, marks.tone, {});
}

void SourcePanel::note_edit(SourceEditor& editor) {
  const bool is_edited = editor.document()->isModified();
  tabs_->setTabText(tabs_->indexOf(&editor), caption(name_of(editor)) + (is_edited ? " \u2022" : ""));
  window()->setWindowModified(has_unsaved_edits());
}

bool SourcePanel::has_unsaved_edits() const {
  return std::ranges::any_of(editors(),
                             [](const SourceEditor* editor) { return editor->document()->isModified(); });
}

bool SourcePanel::save(SourceEditor& editor) {
  try {
    session_.note_saved(editor.file().path().toStdString(), editor.save());
    return true;
  } catch (const InputError& error) {
    notice_->tell(failure_text({error.where(), error.what()}), Ink::Error);
    return false;
  }
}

bool SourcePanel::save_all() {
  return std::ranges::all_of(editors(), [this](SourceEditor* editor) {
    if (!editor->document()->isModified()) return true;
    if (!editor->file().has_changed_on_disk()) return save(*editor);
    tell_of_conflict(*editor);
    return false;
  });
}

void SourcePanel::tell_of_conflict(SourceEditor& editor) {
  const auto keep_mine = [this, &editor] {
    if (save(editor)) session_.reload();
  };
  const auto take_theirs = [this, &editor] {
    editor.document()->setModified(false);
    check_disk(editor);
  };
  notice_->tell(name_of(editor) + " has been changed elsewhere, and has unsaved edits here.", Ink::Warning,
                {{"Overwrite it", keep_mine}, {"Drop my edits", take_theirs}});
}

void SourcePanel::check_disk(SourceEditor& editor) {
  if (!watcher_.files().contains(editor.file().path())) watcher_.addPath(editor.file().path());
  if (!editor.file().has_changed_on_disk()) return;
  if (editor.document()->isModified()) {
    tell_of_conflict(editor);
    return;
  }
  try {
    editor.load();
  } catch (const InputError&) {
    return;  // It is being replaced, and will be seen again.
  }
  session_.forget_edits_of(editor.file().path().toStdString());
  notice_->tell(name_of(editor) + " has been changed elsewhere. The debugger still runs the old text.",
                Ink::Warning, {{"Restart", [this] { session_.reload(); }}, {"Later", {}}});
}

std::optional<SourceLocation> SourcePanel::place_of(const SourceEditor* editor, unsigned line) {
  if (editor != nullptr && line != 0 && session_.program())
    return SourceLocation{editor->file().path().toStdString(), line};
  Q_EMIT session_.failed("That line has not been compiled yet. Ctrl+S saves and compiles.");
  return std::nullopt;
}

void SourcePanel::toggle_breakpoint() {
  if (const auto where = place_of(present(), present() != nullptr ? present()->cursor_line() : 0))
    toggle_breakpoint(*where);
}

void SourcePanel::edit_condition() {
  if (const auto where = place_of(present(), present() != nullptr ? present()->cursor_line() : 0))
    edit_condition(*where);
}

void SourcePanel::run_to_cursor() {
  const auto where = place_of(present(), present() != nullptr ? present()->cursor_line() : 0);
  if (!where) return;
  session_.go([line = *where, whole_group = session_.whole_group](Inspection& inspection) {
    return inspection.run_to(line, whole_group);
  });
}

void SourcePanel::toggle_breakpoint(const SourceLocation& where) {
  session_.change([where](Inspection& inspection) {
    debug::Debugger& debugger = inspection.debugger();
    if (!remove_breakpoints_at(debugger, debugger.resolve(where))) debugger.add_breakpoint({.where = where});
  });
}

void SourcePanel::edit_condition(const SourceLocation& where) {
  conditioned_ = where;
  condition_->clear();
  for (const debug::Breakpoint& old : session_.line_breakpoints()) {
    if (old.where.line == where.line && path_key(old.where.file) == path_key(where.file))
      condition_->setText(shown(clauses_text(old)));
  }
  auto* label = condition_row_->findChild<QLabel*>();
  label->setWordWrap(false);
  label->setText(QString("Stop at line %1 if").arg(where.line));
  condition_row_->show();
  condition_->setFocus();
}

void SourcePanel::apply_condition() {
  condition_row_->hide();
  if (present() != nullptr) present()->setFocus();
  session_.change([where = conditioned_, text = condition_->text().toStdString()](Inspection& inspection) {
    const debug::Breakpoint added =
        inspection.debugger().add_breakpoint(with_clauses({.where = where}, text));
    remove_breakpoints_at(inspection.debugger(), added.where, added.id);
  });
}

void SourcePanel::show_value(const QString& expression, QPoint point) {
  constexpr qsizetype kLongestValue = 400;
  if (session_.is_moving()) return;
  const auto evaluate = [this, expression, point,
                         frame = session_.snapshot().frame](Inspection& inspection) -> Worker::Reply {
    const debug::Value value = inspection.debugger().evaluate(expression.toStdString(), {frame});
    const QString text = shown(value.type + ' ' + value.expression + " = " + value.text).left(kLongestValue);
    return [this, point, text] { QToolTip::showText(point, tooltip(text), this); };
  };
  // Most words are no values.
  session_.ask(evaluate, [](const Failure&) {});
}

void SourcePanel::open_search() {
  if (present() != nullptr && present()->textCursor().hasSelection())
    search_->setText(present()->textCursor().selectedText());
  search_row_->show();
  search_->setFocus();
  search_->selectAll();
}

void SourcePanel::find_next(bool backwards) {
  SourceEditor* editor = present();
  if (editor == nullptr || search_->text().isEmpty()) return;
  const QTextDocument::FindFlags direction =
      backwards ? QTextDocument::FindBackward : QTextDocument::FindFlags();
  QTextCursor found = editor->document()->find(search_->text(), editor->textCursor(), direction);
  if (found.isNull())
    found = editor->document()->find(search_->text(),
                                     backwards ? editor->document()->characterCount() - 1 : 0, direction);
  if (found.isNull())
    QToolTip::showText(search_->mapToGlobal(QPoint(0, 0)), "It is not in this file.", search_);
  if (!found.isNull()) editor->setTextCursor(found);
}

}  // namespace kernscope::core::gui
