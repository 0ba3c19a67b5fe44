#include <QMenu>

#include "gui/panels/panels.hpp"
#include "gui/widgets/item_view.hpp"
#include "gui/widgets/layout.hpp"
#include "gui/widgets/text.hpp"

namespace kernscope::core::gui {
namespace {

Item item_for(const ValueNode& node, const Subscription& subscription) {
  const debug::Value& value = node.value;
  Item item{.key = QString::fromStdString(value.expression),
            .cells = {shown(value.name), shown(value.text), shown(value.type)},
            .tip = shown(value.type + ' ' + value.expression + " = " + value.text),
            .inks = {{2, Ink::Faint}},
            .editable_column = 1,
            .is_open = subscription.open.contains(value.expression)};
  if (value.text.starts_with('<')) item.inks[1] = Ink::Faint;
  if (node.has_changed) item.inks[1] = Ink::Changed;
  for (const ValueNode& child : node.children) item.children.push_back(item_for(child, subscription));
  if (value.children > node.children.size()) {
    const QString rest =
        node.children.empty()
            ? ""
            : QString("%1 more; see Buffers, or add a watch").arg(value.children - node.children.size());
    item.children.push_back({.cells = {"\u2026", rest}, .inks = {{1, Ink::Faint}}});
  }
  return item;
}

class VariablesPanel final : public QWidget {
 public:
  explicit VariablesPanel(Session& session) : session_(session) {
    QLineEdit* field = text_field("watch", "Add a watch, such as x[i] * 2");
    column_of({tree_, field}, tree_, this);
    tree_->setRootIsDecorated(true);
    tree_->setContextMenuPolicy(Qt::CustomContextMenu);
    tree_->on_toggle = [this](const Item& item, bool is_open) {
      session_.subscribe([&](Subscription& subscription) {
        subscription.open.erase(item.key.toStdString());
        if (is_open) subscription.open.insert(item.key.toStdString());
      });
    };
    tree_->items.on_edit = [this](const Item& item, const QString& text) {
      session_.assign(item.key.toStdString(), text.toStdString());
    };
    tree_->on_delete = [this](const QModelIndex& index) { remove_watch(index); };
    connect(tree_, &QWidget::customContextMenuRequested, this, [this](QPoint point) { offer_menu(point); });
    connect(field, &QLineEdit::returnPressed, this, [this, field] {
      const std::string expression = field->text().trimmed().toStdString();
      if (!expression.empty())
        session_.subscribe([&](Subscription& subscription) { subscription.watches.push_back(expression); });
      field->clear();
    });
    connect(&session, &Session::updated, this, [this] { refresh(); });
  }

 private:
  void refresh() {
    std::vector<Item> items;
    for (const ValueNode& node : session_.snapshot().watches) {
      items.push_back(item_for(node, session_.subscription()));
      items.back().band = Ink::Current;
      items.back().tip += "\nA watch; Delete removes it.";
    }
    for (const ValueNode& node : session_.snapshot().variables)
      items.push_back(item_for(node, session_.subscription()));
    tree_->show_items(
        {"Name", "Value", "Type"}, std::move(items),
        session_.snapshot().focus
            ? "This function has no variables yet."
            : "Variables show while a work-item is under way. Press F10, or click a group in the range map.");
  }

  [[nodiscard]] bool is_watch(const QModelIndex& index) const {
    return !index.parent().isValid() &&
           std::cmp_less(index.row(), std::min(session_.subscription().watches.size(),
                                               session_.snapshot().watches.size()));
  }

  void remove_watch(const QModelIndex& index) {
    if (is_watch(index))
      session_.subscribe([&](Subscription& subscription) {
        subscription.watches.erase(subscription.watches.begin() + index.row());
      });
  }

  void offer_menu(QPoint point) {
    const QPersistentModelIndex index = tree_->indexAt(point).siblingAtColumn(1);
    const std::string expression = tree_->items.item_at(index).key.toStdString();
    if (expression.empty()) return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("Set value", this, [this, index] { tree_->edit(index); });
    menu->addAction("Show for every lane", this, [this, expression] {
      session_.subscribe([&](Subscription& subscription) { subscription.lanes.push_back(expression); });
      Q_EMIT session_.panel_wanted("Lanes");
    });
    menu->addAction("Stop when it changes", this, [this, expression, frame = session_.snapshot().frame] {
      session_.change([=](Inspection& inspection) {
        inspection.debugger().add_breakpoint({.trigger = debug::Trigger::Write, .watched = expression},
                                             {frame});
      });
    });
    if (is_watch(index)) menu->addAction("Remove watch", this, [this, index] { remove_watch(index); });
    menu->popup(tree_->viewport()->mapToGlobal(point));
  }

  Session& session_;
  ItemView* tree_ = new ItemView("variables", 1);
};

}  // namespace

QWidget* variables_panel(Session& session) { return new VariablesPanel(session); }

}  // namespace kernscope::core::gui
