#include "library/session/inspection/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "library/session/debug/debug_text.hpp"

namespace kernscope::core {
namespace {

using Reason = debug::Stop::Reason;

constexpr std::uint64_t kMostChildren = 256;
constexpr unsigned kMaxDepth = 16;
/// A buffer up to this size is read at every stop, so that its changes show whenever it is chosen.
constexpr std::uint64_t kMostFollowedBytes = 1 << 20;

std::string reason_text(debug::Stop stop) {
  stop.access.file = std::filesystem::path(stop.access.file).filename();
  if (stop.element.starts_with("::")) stop.element.erase(0, 2);
  switch (stop.reason) {
    case Reason::Breakpoint:
      return stop.problem.empty() ? "Breakpoint. "
                                  : fmt::format("A breakpoint's condition failed: {}. ", stop.problem);
    case Reason::Watchpoint: return access_text(stop) + ". ";
    case Reason::Finding: return "Stopped at a finding. ";
    case Reason::NoEarlierStep: return "There is no earlier step. ";
    case Reason::Interrupted: return "Stopped. ";
    default: return stop.has_gone_back ? "That group had finished, so this is back at its start. " : "";
  }
}

}  // namespace

void Inspection::note(const debug::Stop& stop) {
  stop_ = stop;
  earlier_texts_ = std::exchange(texts_, {});
  earlier_contents_ = std::exchange(contents_, {});
  const std::optional<emulator::WorkItem> focus = debugger().focus();
  if (std::exchange(group_, focus ? std::optional(focus->group) : std::nullopt) != group_)
    std::erase_if(earlier_contents_, [](const auto& known) { return known.first.is_local; });
  if (debugger().is_at_end()) mismatches_ = session_.check_expectations();
}

std::string Inspection::summary() const {
  const debug::Debugger& engine = debugger();
  if (engine.is_at_end()) return "All launches have finished.";
  const debug::LaunchInfo& launch = engine.launches()[engine.run().launch];
  const std::string run = fmt::format("{} ({})", run_text(engine, engine.run()), launch.kernel);
  const std::optional<emulator::WorkItem> focus = engine.focus();
  if (!focus)
    return fmt::format("{}{} {}.", reason_text(stop_),
                       engine.groups_finished() == 0 ? "Before" : "Between the groups of", run);
  const debug::ItemState state = engine.state_of(*focus);
  return fmt::format("{}In {}: {}{}.", reason_text(stop_), run, launch.name_of(*focus),
                     state == debug::ItemState::Ready ? "" : fmt::format(", {}", state_text(state)));
}

bool Inspection::has_changed(const std::string& key, const std::string& text) {
  texts_[key] = text;
  const auto earlier = earlier_texts_.find(key);
  return earlier != earlier_texts_.end() && earlier->second != text;
}

ValueNode Inspection::node_for(debug::Value value, const Subscription& subscription, const std::string& owner,
                               unsigned depth) {
  ValueNode node{std::move(value)};
  node.has_changed = has_changed(owner + node.value.expression, node.value.text);
  if (node.value.children == 0 || depth == kMaxDepth || !subscription.open.contains(node.value.expression))
    return node;
  for (debug::Value& child :
       debugger().children(node.value.expression, 0, kMostChildren, {subscription.frame}))
    node.children.push_back(node_for(std::move(child), subscription, owner, depth + 1));
  return node;
}

void Inspection::add_values(Snapshot& snapshot, const Subscription& subscription) {
  const emulator::WorkItem who = snapshot.focus.value_or(emulator::WorkItem{});
  const std::string group = fmt::format("{} {} ", snapshot.run.launch, who.group);
  const std::string owner =
      fmt::format("{}{} {} ", group, who.item, snapshot.frames.size() - subscription.frame);
  for (const std::string& expression : subscription.watches) {
    debug::Value value{expression, expression};
    try {
      value = debugger().evaluate(expression, {subscription.frame});
    } catch (const InputError& error) {
      value.text = fmt::format("<{}>", error.what());
    }
    snapshot.watches.push_back(node_for(std::move(value), subscription, owner));
  }
  if (!snapshot.focus) return;
  std::vector<debug::Value> values = debugger().variables({subscription.frame});
  std::ranges::copy(debugger().globals({subscription.frame}, false), std::back_inserter(values));
  for (debug::Value& value : values)
    snapshot.variables.push_back(node_for(std::move(value), subscription, owner));
  for (const std::string& expression : subscription.lanes) {
    LaneColumn& column = snapshot.lanes.emplace_back(LaneColumn{expression});
    try {
      column.texts = debugger().lanes(expression, subscription.frame);
    } catch (const InputError& error) {
      column.texts.assign(debugger().launches()[snapshot.run.launch].group_size(),
                          fmt::format("<{}>", error.what()));
    }
    for (const std::string& text : column.texts)
      column.have_changed.push_back(
          has_changed(fmt::format("{}lane {} {}", group, column.have_changed.size(), expression), text));
  }
}

Snapshot Inspection::snapshot(const Subscription& subscription) {
  const debug::Debugger& engine = debugger();
  Snapshot snapshot{.run = engine.run(),
                    .is_at_end = engine.is_at_end(),
                    .focus = engine.focus(),
                    .summary = summary(),
                    .groups = engine.groups(),
                    .breakpoints = engine.breakpoints(),
                    .findings = engine.findings(),
                    .finding_runs = engine.finding_runs(),
                    .seconds = engine.seconds()};
  std::ranges::copy(session_.warnings(), std::back_inserter(snapshot.findings));
  if (!engine.looks_for_races()) snapshot.summary += fmt::format(" {}", kNoMoreRaces);
  std::ranges::copy(mismatches_, std::back_inserter(snapshot.findings));
  for (const PlannedBuffer& buffer : session_.plan().buffers) {
    snapshot.buffers.push_back({buffer.name});
    if (buffer.type.bytes() <= kMostFollowedBytes) contents_of({buffer.name});
  }
  if (snapshot.focus) {
    snapshot.item_sets = engine.item_sets();
    snapshot.frames = engine.backtrace();
    for (debug::LocalArray& array : engine.local_arrays()) {
      snapshot.buffers.push_back({array.name, true});
      contents_.try_emplace(snapshot.buffers.back(),
                            std::make_shared<BufferContents>(std::move(array.contents)));
    }
  }
  Subscription possible = subscription;
  snapshot.frame = possible.frame = subscription.frame < snapshot.frames.size() ? subscription.frame : 0;
  add_values(snapshot, possible);
  return snapshot;
}

debug::LocalArray Inspection::local_array(const std::string& name) const {
  std::vector<debug::LocalArray> arrays = debugger().local_arrays();
  debug::LocalArray* found = find_named(arrays, name);
  if (found == nullptr)
    throw InputError(fmt::format("'{}' is not in the local memory that the focus can see", name));
  return std::move(*found);
}

SharedContents Inspection::contents_of(const BufferName& buffer) {
  if (const auto known = contents_.find(buffer); known != contents_.end()) return known->second;
  const SharedContents earlier = earlier_contents_[buffer];
  if (buffer.is_local)
    return contents_[buffer] = std::make_shared<BufferContents>(local_array(buffer.name).contents);
  const bool is_same = earlier && debugger().buffer_holds(buffer.name, *earlier);
  return contents_[buffer] =
             is_same ? earlier : std::make_shared<BufferContents>(debugger().read_buffer(buffer.name));
}

std::shared_ptr<const Plane> Inspection::plane_of(const BufferName& buffer, const Plane::Choice& choice) {
  const SharedContents contents = contents_of(buffer);
  Plane::Marks marks = changes_between(earlier_contents_[buffer], contents);
  // Going over a large buffer takes longer than a step, which seldom changes it.
  const bool is_as_last = last_plane_ && &last_plane_->contents() == contents.get() && last_choice_ == choice;
  if (is_as_last && !last_plane_->has_marks() && !marks) return last_plane_;
  last_choice_ = choice;
  return last_plane_ = std::make_shared<Plane>(contents, choice, std::move(marks));
}

Element Inspection::element_of(const BufferName& buffer, std::uint64_t component) const {
  if (buffer.is_local) {
    const debug::LocalArray array = local_array(buffer.name);
    const std::string label = array.name + array.contents.array.type.subscript(component);
    return {label, array.is_typed ? label : fmt::format("((unsigned char*){})[{}]", array.name, component),
            array.frame};
  }
  const PlannedBuffer* planned = find_named(session_.plan().buffers, buffer.name);
  if (planned == nullptr)
    throw InputError(unknown_name("buffer", buffer.name, names_of(session_.plan().buffers)));
  const ArrayType flat{planned->type.element, {planned->type.bytes() / planned->type.element.size()}};
  return {buffer.name + planned->type.subscript(component),
          debug::buffer_expression(buffer.name) + flat.subscript(component)};
}

debug::Stop Inspection::run_to(const SourceLocation& line, bool whole_group) const {
  const int id = debugger().add_breakpoint({.where = line}).id;
  debug::Stop stop = debugger().move({debug::Motion::Continue, false, whole_group});
  debugger().remove_breakpoint(id);
  if (stop.breakpoint == id) stop.reason = Reason::Arrived;
  return stop;
}

debug::Stop Inspection::go_to_last_write(const Element& element) const {
  if (debug::Stop stop = debugger().go_to(debug::RunId{debugger().launches().size()});
      stop.reason != Reason::End)
    return stop;
  const debug::History history = debugger().history(element.expression);
  if (history.writes.empty())
    throw InputError(fmt::format("no kernel writes {} in the emulator", element.label));
  return debugger().go_to(history.writes.back());
}

}  // namespace kernscope::core
