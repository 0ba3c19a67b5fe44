#include "gui/panels/element_menu.hpp"

#include <QMenu>
#include <QPointer>
#include <QWidgetAction>

#include "gui/widgets/layout.hpp"
#include "gui/widgets/text.hpp"

namespace kernscope::core::gui {
namespace {

constexpr std::size_t kMostWrites = 12;

void list_writes(Session& session, QMenu& menu, QLabel& heading, const std::string& label,
                 const debug::History& history) {
  const std::size_t listed = std::min(history.writes.size(), kMostWrites);
  const std::string which = listed < history.total ? "the last " + std::to_string(listed) + " of " : "";
  heading.setText(shown(history.total == 0
                            ? "No kernel has written " + label + " so far."
                            : label + ": " + which + counted(history.total, "write") + " to go to"));
  for (const debug::Write& write : std::span(history.writes).last(listed)) {
    const debug::LaunchInfo& launch = session.program()->launches[write.run.launch];
    const QString repeat = launch.repeat > 1 ? QString(", repeat %1").arg(write.run.repeat + 1) : "";
    const QString text =
        QString("%1 at %2, by %3 of launch %4%5%6")
            .arg(shown(write.value), short_place(write.where), shown(launch.name_of(write.who)),
                 QString::number(write.run.launch + 1), repeat, write.is_ahead ? " (still to come)" : "");
    menu.addAction(caption(text), &session, [&session, write] {
      session.go([write](Inspection& inspection) { return inspection.debugger().go_to(write); });
    });
  }
}

}  // namespace

QMenu* element_menu(Session& session, const BufferName& buffer, std::uint64_t component, QWidget* parent) {
  const QPointer<QMenu> menu = new QMenu(parent);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  for (const auto& [title, trigger] : {std::pair("Stop when it is written", debug::Trigger::Write),
                                       {"Stop when it is read", debug::Trigger::Read}}) {
    menu->addAction(title, &session, [&session, buffer, component, trigger] {
      session.change([=](Inspection& inspection) {
        const Element element = inspection.element_of(buffer, component);
        inspection.debugger().add_breakpoint({.trigger = trigger, .watched = element.expression},
                                             {element.frame});
      });
    });
  }
  menu->addSeparator();
  QLabel* heading = plain_label("Looking for its writes\u2026");
  heading->setWordWrap(false);
  heading->setContentsMargins(8, 3, 8, 3);
  auto* holder = new QWidgetAction(menu);
  holder->setDefaultWidget(heading);
  menu->addAction(holder);
  const auto find = [=, &session](Inspection& inspection) -> Worker::Reply {
    const Element element = inspection.element_of(buffer, component);
    return [=, &session, history = inspection.debugger().history(element.expression, {element.frame})] {
      if (menu.isNull()) return;
      list_writes(session, *menu, *heading, element.label, history);
      menu->popup(menu->pos());  // It has grown, and must stay on the screen.
    };
  };
  session.ask(find, [menu, heading](const Failure& failure) {
    if (!menu.isNull()) heading->setText(failure_text(failure));
  });
  return menu;
}

}  // namespace kernscope::core::gui
