// The panels that are a single list.

#include <QPlainTextEdit>
#include <QScrollBar>

#include "gui/panels/panels.hpp"
#include "gui/widgets/item_view.hpp"
#include "gui/widgets/text.hpp"
#include "library/session/debug/debug_text.hpp"
#include "model/findings/finding_text.hpp"

namespace kernscope::core::gui {
namespace {

constexpr int kMostOutputLines = 10'000;

Item row_for(const Finding& finding, std::size_t index) {
  Item row{.key = QString::number(index),
           .cells = {shown(name_of(finding.kind)), short_place(finding.where), shown(finding.message)},
           .inks = {{0, finding.severity == Severity::Error ? Ink::Error : Ink::Warning}},
           .is_open = true};
  const auto add = [&](const SourceLocation& where, const std::string& text) {
    row.children.push_back(
        {.cells = {"", short_place(where), shown(text)}, .inks = {{1, Ink::Faint}, {2, Ink::Faint}}});
  };
  for (const Note& note : finding.related) add(note.where, note.message);
  if (const std::string culprits = describe_culprits(finding); !culprits.empty()) add({}, culprits);
  return row;
}

void list_findings(const Session& session, ItemView& list) {
  const Snapshot& snapshot = session.snapshot();
  std::vector<Item> rows;
  rows.reserve(snapshot.findings.size() + session.messages().size());
  for (const Finding& finding : snapshot.findings) rows.push_back(row_for(finding, rows.size()));
  for (const auto& [where, severity, text] : session.messages()) {
    rows.push_back({.cells = {shown(name_of(severity)), short_place(where), shown(text)},
                    .inks = {{0, severity == Severity::Error ? Ink::Error : Ink::Warning}}});
  }
  list.show_items({"Kind", "Place", "What happens"}, std::move(rows),
                  snapshot.is_at_end ? "All launches have run, and nothing was found."
                                     : "No findings so far. F5 runs until the next.");
}

void go_to_finding(Session& session, const QModelIndex& index) {
  const Snapshot& snapshot = session.snapshot();
  const bool is_note = index.parent().isValid();
  const auto number = static_cast<std::size_t>((is_note ? index.parent() : index).row());
  if (number >= snapshot.findings.size()) {
    Q_EMIT session.place_wanted(session.messages().at(number - snapshot.findings.size()).where);
    return;
  }
  const Finding& finding = snapshot.findings[number];
  const SourceLocation noted = is_note && std::cmp_less(index.row(), finding.related.size())
                                   ? finding.related[index.row()].where
                                   : SourceLocation{};
  const bool is_other_side = finding.kind == FindingKind::DataRace && noted == finding.partner;
  if (noted.line != 0 && !is_other_side) {
    Q_EMIT session.place_wanted(noted);
  } else if (number < snapshot.finding_runs.size() && finding.work_item) {
    session.go(
        [=](Inspection& inspection) { return inspection.debugger().go_to_finding(number, is_other_side); });
  } else {
    Q_EMIT session.place_wanted(finding.where);
  }
}

}  // namespace

QWidget* findings_panel(Session& session) {
  auto* list = new ItemView("findings", 2);
  list->setItemsExpandable(false);
  list->on_choice([&session](const QModelIndex& index) { go_to_finding(session, index); });
  QObject::connect(&session, &Session::updated, list, [&session, list] { list_findings(session, *list); });
  return list;
}

QWidget* stack_panel(Session& session) {
  auto* list = new ItemView("stack", 0);
  list->on_choice([&session](const QModelIndex& index) {
    Q_EMIT session.place_wanted(session.snapshot().frames.at(index.row()).where);
    session.subscribe([&](Subscription& subscription) { subscription.frame = index.row(); });
  });
  QObject::connect(&session, &Session::updated, list, [&session, list] {
    std::vector<Item> rows;
    for (const auto& [function, where] : session.snapshot().frames) {
      const bool is_chosen = rows.size() == session.snapshot().frame;
      rows.push_back({.cells = {shown(function), short_place(where)},
                      .band = is_chosen ? std::optional(Ink::Current) : std::nullopt});
    }
    list->show_items({"Function", "Line"}, std::move(rows), "No work-item is under way.");
    list->setHeaderHidden(true);
    list->clearSelection();
  });
  return list;
}

QWidget* breakpoints_panel(Session& session) {
  auto* list = new ItemView("breakpoints", 2);
  list->items.on_check = [&session](const Item& row, bool is_on) {
    session.change([id = row.key.toInt(), is_on](Inspection& inspection) {
      inspection.debugger().enable_breakpoint(id, is_on);
    });
  };
  list->on_delete = [&session, list](const QModelIndex& index) {
    session.change([id = list->items.item_at(index).key.toInt()](Inspection& inspection) {
      inspection.debugger().remove_breakpoint(id);
    });
  };
  list->setContextMenuPolicy(Qt::ActionsContextMenu);
  list->addAction("Remove", list, [list] {
    if (list->currentIndex().isValid()) list->on_delete(list->currentIndex());
  });
  list->on_choice([&session](const QModelIndex& index) {
    Q_EMIT session.place_wanted(session.snapshot().breakpoints.at(index.row()).where);
  });
  QObject::connect(&session, &Session::updated, list, [&session, list] {
    std::vector<Item> rows;
    for (debug::Breakpoint breakpoint : session.snapshot().breakpoints) {
      breakpoint.where.file = std::filesystem::path(breakpoint.where.file).filename();
      if (breakpoint.watched.starts_with("::")) breakpoint.watched.erase(0, 2);
      rows.push_back({.key = QString::number(breakpoint.id),
                      .cells = {breakpoint.trigger == debug::Trigger::Line ? "Breakpoint" : "Watchpoint",
                                QString::number(breakpoint.hits), shown(breakpoint_text(breakpoint))},
                      .tip = "Delete removes it.",
                      .checked = breakpoint.is_enabled});
    }
    list->show_items({"Kind", "Hits", "Stops"}, std::move(rows),
                     "F9, or a click in the margin, sets a breakpoint. A variable's or an element's menu "
                     "sets a watchpoint.");
  });
  return list;
}

QWidget* output_panel(Session& session) {
  auto* text = new QPlainTextEdit;
  text->setObjectName("output");
  text->setReadOnly(true);
  text->setFont(code_font());
  text->setLineWrapMode(QPlainTextEdit::NoWrap);
  text->setMaximumBlockCount(kMostOutputLines);
  text->setPlaceholderText("What kernels print shows here.");
  QObject::connect(&session, &Session::loaded, text, &QPlainTextEdit::clear);
  QObject::connect(&session, &Session::printed, text, [text](const QString& more) {
    QTextCursor end(text->document());
    end.movePosition(QTextCursor::End);
    end.insertText(more);
    text->verticalScrollBar()->setValue(text->verticalScrollBar()->maximum());
  });
  return text;
}

}  // namespace kernscope::core::gui
