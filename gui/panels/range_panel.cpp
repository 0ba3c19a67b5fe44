#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>

#include "gui/panels/panels.hpp"
#include "gui/panels/range_grid.hpp"
#include "gui/widgets/item_view.hpp"
#include "gui/widgets/layout.hpp"
#include "gui/widgets/text.hpp"
#include "library/session/debug/debug_text.hpp"
#include "model/findings/finding_text.hpp"

namespace kernscope::core::gui {
namespace {

enum class State : std::uint8_t { NotStarted, Running, Waiting, Done, AtFault };
constexpr auto kStateNames = std::to_array({"to come", "running", "at a barrier", "done", "at fault"});

void paint_cell(QPainter& painter, const QRectF& cell, State state) {
  constexpr std::array kInks{Ink::Faint, Ink::Running, Ink::Waiting, Ink::Done, Ink::Error};
  painter.fillRect(
      cell, state == State::NotStarted ? wash(Ink::Faint) : ink(kInks.at(static_cast<std::size_t>(state))));
  if (cell.width() < 8 || (state != State::AtFault && state != State::Waiting)) return;
  // Shapes too, so that colour is not the only cue.
  const QRectF inner =
      cell.adjusted(cell.width() / 4, cell.width() / 4, -cell.width() / 4, -cell.width() / 4);
  painter.setPen(QPen(state == State::AtFault ? Qt::white : Qt::black, 1.5));
  if (state == State::Waiting)
    painter.drawLine(QPointF(inner.left(), inner.center().y()), QPointF(inner.right(), inner.center().y()));
  if (state == State::AtFault)
    painter.drawLines(
        {QLineF(inner.topLeft(), inner.bottomRight()), QLineF(inner.topRight(), inner.bottomLeft())});
}

class RangeMap final : public QWidget {
 public:
  explicit RangeMap(Session& session) : session_(session) {
    setObjectName("range map");
    setMinimumHeight(7 * fontMetrics().height());
    connect(&session, &Session::updated, this, [this] { update(); });
  }

  [[nodiscard]] QSize sizeHint() const override { return {260, 200}; }

 private:
  [[nodiscard]] int line() const { return fontMetrics().height() + 2; }
  [[nodiscard]] QRectF room(int half) const {
    const double bottom = height() - 2 * line() - 2;
    const QRectF first(2, line(), width() - 4, bottom / 2 - line());
    if (half == 0) return first;
    const double top = line() + groups().height() + line() + 4;
    return {2, top, first.width(), bottom - top};
  }
  [[nodiscard]] RangeGrid groups() const { return {session_.launch()->groups, room(0)}; }
  [[nodiscard]] RangeGrid items() const {
    return {session_.snapshot().focus ? session_.launch()->local : Size3{}, room(1)};
  }

  [[nodiscard]] std::vector<emulator::WorkItem> culprits() const {
    const Snapshot& snapshot = session_.snapshot();
    std::vector<emulator::WorkItem> all;
    for (std::size_t index = 0; index < snapshot.finding_runs.size(); ++index) {
      const std::optional<Size3>& id = snapshot.findings[index].work_item;
      const auto who = id && snapshot.finding_runs[index].launch == snapshot.run.launch
                           ? session_.launch()->item_at(*id)
                           : std::nullopt;
      if (who) all.push_back(*who);
    }
    return all;
  }

  [[nodiscard]] State state_of(std::uint64_t group) const {
    const debug::GroupStates& states = session_.snapshot().groups;
    if (std::ranges::binary_search(states.under_way, group)) return State::Running;
    return group < states.next || std::ranges::binary_search(states.started_ahead, group) ? State::Done
                                                                                          : State::NotStarted;
  }

  void paint_title(QPainter& painter, int half, const QString& text) const {
    painter.setPen(palette().color(QPalette::WindowText));
    painter.drawText(QPointF(2, room(half).top() - fontMetrics().descent() - 2),
                     fontMetrics().elidedText(text, Qt::ElideRight, width() - 4));
  }

  void paint_focus(QPainter& painter, const QRectF& cell) const {
    painter.setPen(QPen(palette().color(QPalette::WindowText), 2));
    painter.drawRect(cell);
  }

  void paint_groups(QPainter& painter) const {
    const Snapshot& snapshot = session_.snapshot();
    const RangeGrid grid = groups();
    paint_title(painter, 0,
                QString("%1: %L2 of %L3 done%4")
                    .arg(session_.launch()->api == Api::Cuda ? "Blocks" : "Groups")
                    .arg(snapshot.groups.finished)
                    .arg(volume(session_.launch()->groups))
                    .arg(grid.each() > 1 ? QString(", %L1 to a cell").arg(grid.each()) : ""));
    for (std::uint64_t cell = 0; cell < grid.cells(); ++cell) {
      if (const std::optional<std::uint64_t> group = grid.first_in(cell))
        paint_cell(painter, grid.rect_of(*group), state_of(*group));
    }
    for (const std::uint64_t group : snapshot.groups.under_way)
      paint_cell(painter, grid.rect_of(group), State::Running);
    for (const emulator::WorkItem& who : culprits())
      paint_cell(painter, grid.rect_of(who.group), State::AtFault);
    if (snapshot.focus) paint_focus(painter, grid.rect_of(snapshot.focus->group));
  }

  void paint_items(QPainter& painter, emulator::WorkItem focus) const {
    const RangeGrid grid = items();
    paint_title(painter, 1,
                (session_.launch()->api == Api::Cuda ? "Threads of block " : "Work-items of group ") +
                    shown(format_id(session_.launch()->group_id(focus))));
    for (const debug::ItemSet& item_set : session_.snapshot().item_sets) {
      constexpr std::array kStates{State::Running, State::Waiting, State::Waiting,
                                   State::Running, State::AtFault, State::Done};
      for (const std::uint32_t item : item_set.items)
        paint_cell(painter, grid.rect_of(item), kStates.at(static_cast<std::size_t>(item_set.state)));
    }
    for (const emulator::WorkItem& who : culprits()) {
      if (who.group == focus.group) paint_cell(painter, grid.rect_of(who.item), State::AtFault);
    }
    paint_focus(painter, grid.rect_of(focus.item));
  }

  void paint_legend(QPainter& painter) const {
    QPointF at(2, height() - 2 * line());
    for (std::size_t state = 0; state < kStateNames.size(); ++state) {
      const double length = 22 + fontMetrics().horizontalAdvance(kStateNames.at(state));
      if (at.x() + length - 8 > width()) at = {2, at.y() + line()};
      paint_cell(painter, {at + QPointF(0, (line() - 10) / 2.0), QSizeF(10, 10)}, static_cast<State>(state));
      painter.setPen(palette().color(QPalette::WindowText));
      painter.drawText(at + QPointF(14, fontMetrics().ascent() + 1), kStateNames.at(state));
      at.rx() += length;
    }
  }

  void paintEvent(QPaintEvent* /*event*/) override {
    if (session_.launch() == nullptr || volume(session_.launch()->groups) == 0) {
      paint_explanation(*this, session_.launch() == nullptr
                                   ? "Nothing has compiled."
                                   : "This launch breaks a limit, so it has no groups.");
      return;
    }
    QPainter painter(this);
    paint_groups(painter);
    paint_legend(painter);
    if (const auto focus = session_.snapshot().focus) {
      paint_items(painter, *focus);
    } else {
      painter.setPen(ink(Ink::Faint));
      painter.drawText(room(1).adjusted(0, -line(), 0, 0), Qt::AlignCenter | Qt::TextWordWrap,
                       "Click a group to step its work-items.");
    }
  }

  [[nodiscard]] std::optional<emulator::WorkItem> item_at(QPointF point) const {
    if (session_.launch() == nullptr) return std::nullopt;
    if (const auto group = groups().at(point)) {
      // A cell that stands for several leads to the one that has coloured it.
      for (const emulator::WorkItem& who : culprits()) {
        if (groups().rect_of(who.group) == groups().rect_of(*group)) return who;
      }
      return emulator::WorkItem{*group};
    }
    const auto item = items().at(point);
    const auto focus = session_.snapshot().focus;
    return item && focus ? std::optional(emulator::WorkItem{focus->group, static_cast<std::uint32_t>(*item)})
                         : std::nullopt;
  }

  void mousePressEvent(QMouseEvent* event) override {
    if (const auto who = item_at(event->position())) session_.focus_on(*who);
  }

  bool event(QEvent* event) override {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto who = item_at(help->pos());
    QToolTip::showText(help->globalPos(), who ? tooltip(shown(session_.launch()->name_of(*who))) : "", this);
    return true;
  }

  Session& session_;
};

}  // namespace

QWidget* range_panel(Session& session) {
  auto* map = new RangeMap(session);
  QLineEdit* field = text_field("work-item", "Go to a work-item, such as 3000 or 5, 2");
  QObject::connect(field, &QLineEdit::returnPressed, map, [&session, field] {
    field->selectAll();
    session.go([text = field->text().toStdString()](Inspection& inspection) {
      debug::Debugger& debugger = inspection.debugger();
      const std::optional<emulator::WorkItem> who =
          debugger.launches()[debugger.run().launch].item_at(parse_id(text));
      if (!who) throw InputError("this launch has no work-item " + text);
      return debugger.go_to(*who);
    });
  });
  return column_of({map, field}, map);
}

}  // namespace kernscope::core::gui
