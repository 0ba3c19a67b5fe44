#include "emulator/launch/launch_run.hpp"

#include <fmt/format.h>

#include "emulator/runtime/races/race_prefilter.hpp"
#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kMaxGroupBytes = std::uint64_t{2} << 30;
constexpr std::uint64_t kMostWaitingItems = 1 << 12;

bool is_wild(const KernelLayout& layout) { return layout.wild_usage.read || layout.wild_usage.written; }

void check_footprint(const LaunchState& state) {
  if (Group::footprint(state) <= kMaxGroupBytes) return;
  throw LimitExceeded(
      fmt::format("a group needs {} bytes for the private memory of its work-items, but the limit is {}; use "
                  "a smaller local size",
                  Group::footprint(state), kMaxGroupBytes));
}

}  // namespace

Buffer* ReadyLaunch::buffer_in(const Argument& argument) const {
  const auto* pointer = std::get_if<BufferArgument>(&argument);
  return pointer != nullptr && pointer->buffer ? &buffer_of(*pointer->buffer) : nullptr;
}

Buffer* ReadyLaunch::buffer_behind(const ObjectInfo& object) const {
  if (object.variable) return program.variables()[*object.variable].get();
  return object.parameter ? buffer_in(launch.arguments[*object.parameter]) : nullptr;
}

const CompiledKernel& LaunchRun::compile(const Specialisation& specialisation) {
  const CompileClock::Running compiling(options.control->compiling);
  return *builds_.emplace_back(&ready.program.compiled(ready.kernel, specialisation, ready.local_size()));
}

void LaunchRun::save_code() const {
  const CompileClock::Running compiling(options.control->compiling);
  for (const CompiledKernel* build : builds_) build->save();
}

void LaunchRun::prepare(Buffer& buffer, const Usage& usage, const KernelLayout& layout) const {
  if (buffer.is_on_host && how.on_reach) how.on_reach(buffer.object.address);
  if (layout.uninit && how.touches != WantedTouches::None && buffer.definedness.is_blank())
    blank_.push_back(&buffer);
  if (layout.uninit) buffer.expose_definedness(usage.copied_into);
  buffer.widest_store = std::max(buffer.widest_store, usage.widest_store);
  touch_reader_.provide(buffer, usage, layout);
}

bool LaunchRun::expects_others(const KernelLayout& layout) const {
  // A large launch would lose too much without the pre-filter, if it turns out not to wait.
  if (!how.on_stall || volume(ready.launch.geometry.global) > kMostWaitingItems) return false;
  return std::ranges::any_of(layout.objects, [&](const ObjectInfo& object) {
    const Buffer* buffer = object.usage.polled ? ready.buffer_behind(object) : nullptr;
    return buffer != nullptr && (!object.usage.written || buffer->is_on_host);
  });
}

bool LaunchRun::may_await_others(const KernelLayout& layout) const {
  // Without the race checks there are no marks to tell, and little to lose.
  if (!options.checks.races) return memory.has_any_on_host() || how.touches == WantedTouches::All;
  touch_reader_.read(layout, touches_);
  return awaits_others(touches_, memory);
}

bool LaunchRun::stall(const KernelLayout& layout, const std::function<bool()>& is_stuck) const {
  if (!std::exchange(has_stalled_, true)) {
    for (Buffer* buffer : memory.live_buffers()) buffer->definedness.keep_bits();
  }
  // Other launches will use the same marks.
  const auto take_marks = [&] { touch_reader_.read(layout, touches_); };
  take_marks();
  return how.on_stall([&] {
    const bool answer = is_stuck();
    take_marks();
    return answer;
  });
}

std::vector<Touch> LaunchRun::take_touches(const KernelLayout& layout, Marking marking) {
  touch_reader_.read(layout, touches_);
  if (marking == Marking::All) return std::move(touches_);
  for (const auto& [buffer, usage] : buffers(layout, false)) {
    if ((!usage.read && !usage.written) || buffer->data.size() == 0) continue;
    // What a launch has filled from scratch is known without marks.
    const bool is_filled = std::ranges::count(blank_, buffer) != 0 && buffer->definedness.is_whole();
    touches_.push_back({buffer->object.address,
                        {.kind = usage.written ? AccessKind::Write : AccessKind::Read},
                        TouchRole::Plain,
                        {0, buffer->data.size()},
                        is_filled});
  }
  return std::move(touches_);
}

bool LaunchRun::finds_buffers_late(const KernelLayout& layout) const {
  // The heap has its own way with new blocks, and the debugger and grid barriers need the whole list.
  return is_wild(layout) && !layout.uses_heap && !ready.program.ir().source_map &&
         layout.races.barriers_before_polls.empty();
}

std::vector<UsedBuffer> LaunchRun::buffers(const KernelLayout& layout, bool with_unnamed) const {
  std::map<Buffer*, Usage> usage;
  if (with_unnamed && is_wild(layout)) {
    for (Buffer* buffer : memory.live_buffers()) usage[buffer] = layout.wild_usage;
  }
  for (const ObjectInfo& object : layout.objects) {
    if (Buffer* buffer = ready.buffer_behind(object)) usage[buffer].add(object.usage);
  }
  return {usage.begin(), usage.end()};
}

Interlude LaunchRun::interlude() const {
  if (!ready.launch.on_early_finding) return {};
  return [this](const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) ready.launch.on_early_finding(finding);
  };
}

std::unique_ptr<LaunchState> LaunchRun::lay_out(const CompiledKernel& compiled, RunControl& control) const {
  auto state = std::make_unique<LaunchState>(compiled, ready.launch, ready.buffer_of,
                                             ready.program.variables(), memory, control);
  state->heap = &heap;
  state->wants_settled_code = wants_settled_code;
  state->is_strict = options.checks.strict;
  state->seed = how.experiment ? how.experiment->seed : options.seed;
  state->groups = how.only_groups.value_or(state->groups);
  state->race_sides = how.race_sides;
  const KernelLayout& layout = compiled.layout;
  if (how.on_stall) {
    state->others = {[this, &layout](const auto& is_stuck) { return stall(layout, is_stuck); },
                     expects_others(layout), [this, &layout] { return may_await_others(layout); }};
  }
  if (finds_buffers_late(layout)) {
    state->late_buffers.emplace(used_buffers(layout), [this, &layout](Buffer& buffer) {
      if (prefilter != nullptr && prefilter->watches(buffer)) return;
      prepare(buffer, layout.wild_usage, layout);
      if (prefilter != nullptr) prefilter->watch(buffer, layout.wild_usage);
    });
  }
  check_footprint(*state);
  return state;
}

}  // namespace kernscope::core::emulator
