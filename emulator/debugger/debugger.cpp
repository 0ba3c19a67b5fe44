#include "emulator/debugger/debugger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "emulator/debugger/stepping/navigator.hpp"
#include "emulator/debugger/stepping/source_places.hpp"
#include "emulator/debugger/values/values.hpp"
#include "emulator/launch/machine.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator::debug {
namespace {

Engine engine_for(Machine& machine, const DebugPlan& plan) {
  invariant(machine.purpose == Purpose::Debugging && machine.options.control != nullptr,
            "the emulator was opened for debugging");
  if (plan.launches.empty()) throw InputError("there is no launch to debug");
  Engine engine{machine.memory, machine.launcher, machine.programs.at(plan.launches.front().launch.program),
                *machine.options.control, machine.options.checks};
  for (const DebuggedLaunch& launch : plan.launches)
    engine.launches.push_back(blame(launch.where, [&] { return machine.make_ready(launch.launch); }));
  return engine;
}

std::vector<LaunchInfo> describe_launches(const Engine& engine, const DebugPlan& plan) {
  std::vector<LaunchInfo> launches;
  for (const ReadyLaunch& ready : engine.launches) {
    const DebuggedLaunch& planned = plan.launches[launches.size()];
    LaunchInfo& launch = launches.emplace_back(LaunchInfo{
        ready.kernel.name, ready.kernel.api, ready.launch.geometry, planned.repeat, planned.where});
    if (!ready.broken_limits.empty()) continue;
    launch.local = launch.geometry.local.value_or(launch.local);
    for (std::size_t axis = 0; axis < launch.groups.size(); ++axis)
      launch.groups[axis] = launch.geometry.global[axis] / launch.local[axis];
  }
  return launches;
}

Frame frame_from(const StackFrame& frame) { return {frame.source->function, frame.source->where}; }

}  // namespace

struct Debugger::Parts {
  Parts(Machine& machine, DebugPlan own_plan)
      : engine(engine_for(machine, own_plan)), plan(std::move(own_plan)) {}

  [[nodiscard]] Context focused(Context context) const {
    return {context.frame, context.who ? context.who : navigator.focus()};
  }
  [[nodiscard]] Environment environment(const Context& context) const {
    return environments.at(focused(context));
  }

  [[nodiscard]] const NamedBuffer& find_buffer(const std::string& name) const {
    std::vector<std::string> names;
    for (const NamedBuffer& buffer : plan.buffers) {
      if (buffer.description.name == name) return buffer;
      names.push_back(buffer.description.name);
    }
    throw InputError(unknown_name("buffer", name, names));
  }

  template <class... Goal>
  Stop go_to(const Goal&... goal) {
    return navigator.undoing_failure([&] { return navigator.go_to(goal...); });
  }

  Engine engine;
  DebugPlan plan;
  Timeline timeline{engine, describe_launches(engine, plan)};
  Environments environments{timeline, plan.buffers};
  Breakpoints breakpoints{environments};
  FindingList findings{timeline, plan.is_silenced};
  Navigator navigator{environments, breakpoints, findings, plan.print};
};

Debugger::Debugger(const Emulator& emulator, DebugPlan plan)
    : parts_(std::make_unique<Parts>(emulator.machine(), std::move(plan))) {}
Debugger::~Debugger() = default;

const std::vector<LaunchInfo>& Debugger::launches() const { return parts_->timeline.launches(); }

RunId Debugger::run() const {
  const RunId now = parts_->timeline.now().run;
  return is_at_end() ? parts_->timeline.run_before(now) : now;
}

bool Debugger::is_at_end() const { return parts_->timeline.is_over(); }
std::optional<WorkItem> Debugger::focus() const { return parts_->navigator.focus(); }
std::uint64_t Debugger::groups_finished() const { return parts_->timeline.progress().finished; }

std::vector<double> Debugger::seconds() const { return parts_->timeline.seconds(); }

GroupStates Debugger::groups() const {
  if (const std::uint64_t all = volume(launches().back().groups); is_at_end())
    return {.next = all, .finished = all};
  const Progress& progress = parts_->timeline.progress();
  return {progress.next,
          {progress.started_ahead.begin(), progress.started_ahead.end()},
          parts_->timeline.live_groups(),
          progress.finished};
}

Stop Debugger::move(const Move& move) {
  if (move.backwards && (move.motion == Motion::Until || move.motion == Motion::Barrier))
    throw InputError("that motion only goes forwards");
  Move resolved = move;
  if (move.line) resolved.line = resolve(*move.line);
  return parts_->navigator.undoing_failure([&] { return parts_->navigator.move(resolved); });
}

Stop Debugger::go_to(RunId run) {
  if (run.launch >= launches().size()) return parts_->go_to(RunId{launches().size()});
  if (const std::uint64_t repeats = launches()[run.launch].repeat; run.repeat >= repeats)
    throw InputError(fmt::format("launch {} runs {}", run.launch + 1, counted(repeats, "time")));
  return parts_->go_to(run);
}

Stop Debugger::go_to(WorkItem who) {
  const LaunchInfo& launch = launches()[run().launch];
  if (who.group >= volume(launch.groups) || who.item >= launch.group_size())
    throw InputError("the launch has no such work-item");
  return parts_->go_to(who);
}

Stop Debugger::go_to(const Write& write) { return parts_->go_to(write); }

Stop Debugger::go_to_finding(std::size_t index, bool other_side) {
  if (index >= parts_->findings.all().size())
    throw InputError(fmt::format("there is no finding {}", index + 1));
  return parts_->go_to(parts_->findings.all()[index], other_side);
}

std::vector<Finding> Debugger::findings() const {
  std::vector<Finding> findings;
  for (const FindingList::Entry& entry : parts_->findings.all()) {
    findings.push_back(entry.finding);
    if (entry.finding.where.file.empty()) findings.back().where = launches()[entry.run.launch].where;
  }
  return findings;
}

bool Debugger::looks_for_races() const { return !parts_->timeline.progress().is_edited; }

std::vector<RunId> Debugger::finding_runs() const {
  return mapped(parts_->findings.all(), &FindingList::Entry::run);
}

Breakpoint Debugger::add_breakpoint(const BreakpointRequest& request, const Context& context) {
  BreakpointRequest resolved = request;
  if (request.trigger == Trigger::Line) resolved.where = resolve(request.where, request.function);
  return parts_->breakpoints.add(resolved, parts_->focused(context));
}

bool Debugger::can_watch_reads(const std::string& expression, const Context& context) const {
  return Watched(parts_->environments, expression, parts_->focused(context), Trigger::Write).is_in_memory();
}

void Debugger::remove_breakpoint(int id) { parts_->breakpoints.remove(id); }
void Debugger::enable_breakpoint(int id, bool enabled) { parts_->breakpoints.enable(id, enabled); }

void Debugger::set_condition(int id, const std::string& condition) {
  parts_->breakpoints.set_condition(id, condition, parts_->focused({}));
}

std::vector<Breakpoint> Debugger::breakpoints() const { return parts_->breakpoints.all(); }

std::vector<Frame> Debugger::backtrace(std::optional<WorkItem> who) const {
  if (!who) who = focus();
  const SteppedGroup& group = parts_->environments.group_of(who);
  return mapped(group.frames_of(who.value_or(WorkItem{}).item), frame_from);
}

std::vector<ItemSet> Debugger::item_sets() const {
  const SteppedGroup& group = parts_->environments.group_of(focus());
  std::vector<ItemSet> item_sets;
  for (std::uint32_t item = 0; item < group.size(); ++item) {
    ItemSet own{group.state_of(item)};
    const std::vector<StackFrame> frames = group.frames_of(item);
    if (own.state != ItemState::Finished && !frames.empty()) own.frame = frame_from(frames.front());
    own.frame.where.column = 0;
    auto item_set = std::ranges::find_if(item_sets, [&](const ItemSet& other) {
      return other.state == own.state && other.frame.where == own.frame.where;
    });
    if (item_set == item_sets.end()) item_set = item_sets.insert(item_set, std::move(own));
    item_set->items.push_back(item);
  }
  return item_sets;
}

ItemState Debugger::state_of(WorkItem who) const {
  return parts_->environments.group_of(who).state_of(who.item);
}

std::vector<Value> Debugger::variables(const Context& context) const {
  const Environment environment = parts_->environment(context);
  static_cast<void>(environment.view.live_group());
  return locals_in(environment);
}

std::vector<Value> Debugger::globals(const Context& context, bool with_buffers) const {
  return globals_in(parts_->environment(context), with_buffers);
}

Value Debugger::evaluate(const std::string& expression, const Context& context, Format format) const {
  const Environment environment = parts_->environment(context);
  return value_of(expression, environment.parse(expression), environment.view, format);
}

std::string Debugger::type_of(const std::string& expression, const Context& context) const {
  return parts_->environment(context).parse(expression).term.type->name;
}

std::vector<Value> Debugger::children(const std::string& expression, std::uint64_t first, std::uint64_t count,
                                      const Context& context) const {
  return children_of(parts_->environment(context), expression, first, count);
}

std::vector<std::string> Debugger::lanes(const std::string& expression, std::size_t frame,
                                         Format format) const {
  return lanes_of(parts_->environment({frame}), expression, format);
}

BufferContents Debugger::read_buffer(const std::string& name) const {
  const NamedBuffer& named = parts_->find_buffer(name);
  const Buffer& buffer = parts_->engine.buffer_of(named.handle);
  return {{named.description.type, Bytes(buffer.data.bytes().begin(), buffer.data.bytes().end())},
          buffer.definedness.all_bits()};
}

bool Debugger::buffer_holds(const std::string& name, const BufferContents& contents) const {
  const Buffer& buffer = parts_->engine.buffer_of(parts_->find_buffer(name).handle);
  const Bytes& data = contents.array.data;
  return data.size() == buffer.data.size() &&
         std::memcmp(data.data(), buffer.data.data(), data.size()) == 0 &&
         buffer.definedness.has_bits(contents.written);
}

std::vector<LocalArray> Debugger::local_arrays() const {
  const std::optional<WorkItem> who = focus();
  return who ? find_local_arrays(parts_->environments, *who) : std::vector<LocalArray>();
}

Value Debugger::assign(const std::string& target, const std::string& value, const Context& context) {
  Edit edit = plan_assignment(parts_->environment(context), target, value);
  if (!edit.pieces.front().place.is_in_memory()) parts_->timeline.allow_edits();
  const Place changed = edit.pieces.front().place;
  const Environment environment = parts_->environment(context);
  // Afterwards the target may name other bytes, as `a[a[0]]` does.
  Expression fixed = environment.parse(target);
  if (fixed.term.components() == 1 && fixed.term.bit_field == nullptr)
    fixed.term = stored_term(*fixed.term.type, [changed](const Viewpoint&) { return changed; });
  parts_->timeline.edit(std::move(edit));
  return value_of(target, fixed, environment.view, Format::Natural);
}

History Debugger::history(const std::string& expression, const Context& context) {
  Watched watched(parts_->environments, expression, parts_->focused(context), Trigger::Write);
  return find_writes(parts_->timeline, watched);
}

std::vector<std::string> Debugger::functions() const { return functions_in(parts_->engine.source()); }
std::vector<std::string> Debugger::files() const { return files_in(parts_->engine.source()); }

SourceLocation Debugger::resolve(const SourceLocation& where, const std::string& function) const {
  const SourceMap& source = parts_->engine.source();
  if (!function.empty()) return find_function(source, function);
  return find_line(source, {where.file.empty() ? current_place().file : where.file, where.line});
}

SourceLocation Debugger::current_place() const {
  if (const std::vector<Frame> frames = focus() ? backtrace() : std::vector<Frame>(); !frames.empty())
    return frames.front().where;
  return find_function(parts_->engine.source(), launches()[run().launch].kernel);
}

}  // namespace kernscope::core::emulator::debug
