#include "gui/source/line_marks.hpp"

#include <QDir>

#include "gui/widgets/text.hpp"
#include "library/session/debug/debug_text.hpp"

namespace kernscope::core::gui {

QString path_key(const std::string& file) {
  return QDir::cleanPath(QFileInfo(QString::fromStdString(file)).absoluteFilePath());
}

std::map<unsigned, LineMarks> line_marks(const Session& session, const QString& key) {
  const Snapshot& snapshot = session.snapshot();
  std::map<unsigned, LineMarks> marks;
  // Line 0 takes what belongs to other files.
  const auto at = [&](const SourceLocation& where) -> LineMarks& {
    return marks[path_key(where.file) == key ? where.line : 0];
  };
  const auto remark = [&](const SourceLocation& where, const std::string& text, Ink tone) {
    LineMarks& line = at(where);
    if (line.remark.isEmpty()) line.tone = tone;
    line.remark += (line.remark.isEmpty() ? "" : "\n") + shown(text);
  };
  const auto tone_of = [](Severity severity) {
    return severity == Severity::Error ? Ink::Error : Ink::Warning;
  };
  for (const CompilerMessage& message : session.messages())
    remark(message.where, message.text, tone_of(message.severity));
  for (const Finding& finding : snapshot.findings)
    remark(finding.where, finding.message, tone_of(finding.severity));
  for (const Finding& finding : snapshot.findings) {
    for (const Note& note : finding.related) remark(note.where, note.message, Ink::Faint);
  }
  for (const debug::Breakpoint& breakpoint : session.line_breakpoints()) {
    LineMarks& line = at(breakpoint.where);
    const std::string condition = clauses_text(breakpoint);
    line.breakpoint = condition.empty() ? LineMarks::Dot::Plain : LineMarks::Dot::Conditional;
    if (!breakpoint.is_enabled) line.breakpoint = LineMarks::Dot::Disabled;
    line.margin_tip += shown("A breakpoint" + (condition.empty() ? "" : ": " + condition) + '\n');
  }
  for (const debug::ItemSet& item_set : snapshot.item_sets) {
    LineMarks& line = at(item_set.frame.where);
    line.items += item_set.items.size();
    line.margin_tip += shown(counted(item_set.items.size(), "work-item") + " here, " +
                             std::string(state_text(item_set.state)) + ": " +
                             items_text(*session.launch(), item_set.items) + '\n');
  }
  if (snapshot.frame < snapshot.frames.size()) {
    at(snapshot.frames.front().where).is_current = true;
    at(snapshot.frames[snapshot.frame].where).is_caller = true;
  }
  marks.erase(0);
  return marks;
}

}  // namespace kernscope::core::gui
