#include "gui/panels/panels.hpp"
#include "gui/widgets/item_view.hpp"
#include "gui/widgets/layout.hpp"
#include "gui/widgets/text.hpp"
#include "library/session/debug/debug_text.hpp"
#include "model/findings/finding_text.hpp"

namespace kernscope::core::gui {
namespace {

constexpr int kFixedColumns = 4;

void refresh(const Session& session, ItemView& table) {
  const Snapshot& snapshot = session.snapshot();
  const debug::LaunchInfo* launch = session.launch();
  const emulator::WorkItem focus = snapshot.focus.value_or(emulator::WorkItem{});
  QStringList headings{"Work-item", launch != nullptr && launch->api == Api::Cuda ? "Thread" : "Local id",
                       "State", "Line"};
  for (const LaneColumn& column : snapshot.lanes) headings << shown(column.expression);
  std::vector<Item> rows(snapshot.focus && launch != nullptr ? launch->group_size() : 0);
  for (const auto& [state, frame, items] : snapshot.item_sets) {
    for (const std::uint32_t item : items) {
      Item& row = rows[item];
      row.cells = {shown(format_id(launch->global_id({focus.group, item}))),
                   shown(format_id(launch->local_id({focus.group, item}))), shown(state_text(state)),
                   frame.where.line == 0 ? "" : short_place(frame.where)};
      if (item == focus.item) row.band = Ink::Current;
      for (const LaneColumn& column : snapshot.lanes) {
        const int index = static_cast<int>(row.cells.size());
        row.cells << shown(column.texts[item]);
        if (column.texts[item].starts_with('<')) row.inks[index] = Ink::Faint;
        if (column.have_changed[item]) row.inks[index] = Ink::Changed;
      }
    }
  }
  table.show_items(headings, std::move(rows),
                   "While a group is under way, this lists its work-items, with a column for each expression "
                   "that you add.");
}

}  // namespace

QWidget* lanes_panel(Session& session) {
  auto* table = new ItemView("lanes", -1);
  QLineEdit* field = text_field("lane expression", "Add a column, such as tile[get_local_id(0)]");
  const auto remove = [&session, table] {
    session.subscribe([column = table->currentIndex().column() - kFixedColumns](Subscription& subscription) {
      if (subscription.lanes.empty()) return;
      subscription.lanes.erase(column >= 0 && std::cmp_less(column, subscription.lanes.size())
                                   ? subscription.lanes.begin() + column
                                   : subscription.lanes.end() - 1);
    });
  };
  QPushButton* button = push_button("Remove column", remove);
  button->setToolTip("The one that was clicked last, or else the last");
  QObject::connect(field, &QLineEdit::returnPressed, table, [&session, field] {
    const std::string expression = field->text().trimmed().toStdString();
    if (!expression.empty())
      session.subscribe([&](Subscription& subscription) { subscription.lanes.push_back(expression); });
    field->clear();
  });
  table->on_choice([&session](const QModelIndex& index) {
    if (const auto focus = session.snapshot().focus)
      session.focus_on({focus->group, static_cast<std::uint32_t>(index.row())});
  });
  QObject::connect(&session, &Session::updated, table, [&session, table, button] {
    refresh(session, *table);
    button->setEnabled(!session.subscription().lanes.empty());
  });
  return column_of({row_of({field, button}, field), table}, table);
}

}  // namespace kernscope::core::gui
