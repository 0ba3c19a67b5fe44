#include "emulator/debugger/values/watched.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/debugger/expression/value_text.hpp"

namespace kernscope::core::emulator::debug {
namespace {

Place start_of(const Term& term, const Viewpoint& view) {
  if (!term.place) throw InputError("that is a computed value; name a variable or an element");
  if (term.bit_field != nullptr) throw InputError("a bit-field cannot be followed alone; name its struct");
  const Place start = term.place(view, 0);
  for (unsigned component = 1; component < term.components(); ++component) {
    if (term.place(view, component).position != start.position + component * term.component_type().size)
      throw InputError("those components do not lie side by side; name one, or the whole vector");
  }
  return start;
}

}  // namespace

Watched::Watched(const Environments& environments, const std::string& text, const Context& context,
                 Trigger trigger)
    : timeline_(environments.timeline),
      text_(text),
      trigger_(trigger),
      run_(environments.timeline.now().run) {
  const Environment environment = environments.at(context);
  expression_ = environment.parse(text);
  place_ = start_of(expression_.term, environment.view);
  const DebugType*& type = expression_.term.type;
  if (type->kind == Kind::Array && type->count == 0)
    type = &expression_.types->array_of(*type->element, count_children(expression_, environment.view));
  environment.view.check_range(place_, type->size);
  if (place_.is_in_memory()) {
    const Object& object = *environment.view.object_at(place_.address());
    if (object.buffer != nullptr) return;
    is_private_ = object.space == Space::Private;
  } else if (trigger != Trigger::Write) {
    throw InputError(
        fmt::format("'{}' is kept in a register, where only changes can be seen; use 'watch'", text));
  }
  owner_ = context.who;
  recursion_ = environment.view.level != 0 ? environment.view.level - 1
                                           : environment.view.group->recursion_of(environment.view.item);
}

std::uint64_t Watched::first_of_interest(GroupRange groups) const {
  if (owner_) return run_ == timeline_.now().run ? groups.first_of(owner_->group) : groups.end;
  const Buffer* buffer = timeline_.engine().memory.find(place_.address());
  if (buffer == nullptr || buffer->is_on_heap) return groups.first;
  const Lookahead& lookahead = timeline_.lookahead();
  const auto usage = lookahead.usage.find(buffer->object.address);
  if (usage == lookahead.usage.end()) return groups.end;
  if (usage->second.read && trigger_ != Trigger::Write) return groups.first;
  if (!usage->second.written || trigger_ == Trigger::Read) return groups.end;
  return timeline_.first_writer(groups, place_.address(), expression_.term.type->size);
}

bool Watched::concerns(const Action& action) const {
  return !owner_ || (action.group != nullptr && action.index == owner_->group && run_ == timeline_.now().run);
}

Viewpoint Watched::view() const {
  if (!owner_) return {timeline_.engine()};
  return {timeline_.engine(), timeline_.find(owner_->group), owner_->item};
}

Bytes Watched::read_variable() const {
  const Viewpoint own = view();
  if (own.group == nullptr || own.group->recursion_of(own.item) != recursion_) return {};
  const std::uint64_t size = expression_.term.type->size;
  Bytes bytes(2 * size);
  return own.read(place_, std::span(bytes).first(size), bytes.data() + size) == Written::Never
             ? Bytes(2 * size)
             : bytes;
}

void Watched::prepare(const Action& action) {
  if (place_.is_in_memory()) return;
  const bool is_own = concerns(action) && action.kind == Action::Kind::Run &&
                      action.items.front() == owner_.value_or(WorkItem{}).item;
  variable_before_ = is_own ? read_variable() : Bytes();
}

std::optional<Contact> Watched::contact_in(const Action& action, const Effects& effects) const {
  if (!concerns(action)) return std::nullopt;
  const KernelLayout& layout = action.group->layout();
  const WorkItem owner = owner_.value_or(WorkItem{});
  if (!variable_before_.empty()) {
    const Bytes now = read_variable();
    // A variable is forgotten when its scope is entered again.
    if (now == variable_before_ || now == Bytes(now.size())) return std::nullopt;
    const auto offset =
        static_cast<std::uint64_t>(std::ranges::mismatch(now, variable_before_).in1 - now.begin());
    const SourceFrames& frames = layout.stepping->frames[action.group->last_point_of(owner.item)];
    return Contact{owner, frames.empty() ? SourceLocation{} : frames.front().where,
                   offset % (now.size() / 2)};
  }
  if (!place_.is_in_memory()) return std::nullopt;
  for (const Touch& touch : effects.touches) {
    if (!touch.overlaps(place_.address(), expression_.term.type->size)) continue;
    if (owner_ && is_private_ && touch.item != owner.item) continue;
    const Site& site = layout.sites[touch.site];
    const bool has_read = !touch.wrote || site.access == AccessKind::AtomicUpdate;
    if ((touch.wrote && trigger_ != Trigger::Read) || (has_read && trigger_ != Trigger::Write))
      return Contact{{action.index, touch.item},
                     site.where,
                     std::max(touch.address, place_.address()) - place_.address(),
                     touch.wrote};
  }
  return std::nullopt;
}

std::string Watched::name_at(std::uint64_t offset) const {
  const DebugType* type = expression_.term.type;
  std::string name = type->kind == Kind::Array ? as_operand(text_) : text_;
  for (; type->kind == Kind::Array && type->element->size != 0; type = type->element) {
    name += fmt::format("[{}]", offset / type->element->size);
    offset %= type->element->size;
  }
  return name;
}

std::string Watched::value_at(std::uint64_t offset) const {
  const DebugType* type = expression_.term.type;
  while (type->kind == Kind::Array && type->element->size != 0) type = type->element;
  const Place place = place_.plus(offset - offset % std::max<std::uint64_t>(type->size, 1));
  try {
    return value_text({expression_.types, stored_term(*type, [place](const Viewpoint&) { return place; })},
                      view());
  } catch (const InputError& error) {
    return fmt::format("<{}>", error.what());
  }
}

}  // namespace kernscope::core::emulator::debug
