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
  marking_ = specialisation.marking;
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

Expected LaunchRun::expects_others(const KernelLayout& layout) const {
  // A large launch would lose too much without the pre-filter, if it turns out not to wait.
  if (!how.on_stall || volume(ready.launch.geometry.global) > kMostWaitingItems) return Expected::No;
  Expected expected = Expected::No;
  for (const ObjectInfo& object : layout.objects) {
    const Buffer* buffer = object.usage.polled ? ready.buffer_behind(object) : nullptr;
    if (buffer != nullptr && !object.usage.written) return Expected::Surely;
    if (buffer != nullptr && buffer->is_on_host) expected = Expected::Maybe;
  }
  return expected;
}

bool LaunchRun::may_await_others(const KernelLayout& layout) const {
  // Without the race checks there are no marks to tell, and little to lose.
  if (!options.checks.races) return memory.has_any_on_host() || how.touches == WantedTouches::All;
  touch_reader_.read(layout, touches_);
  return awaits_others(touches_, memory);
}

Touches LaunchRun::with_facts(std::vector<Touch> touches, const KernelLayout& layout) const {
  return {std::move(touches), marking_ == Marking::All, layout.touches.has_fences,
          layout.touches.waits_for_launch};
}

bool LaunchRun::may_signal_host(const KernelLayout& layout) const {
  constexpr std::uint64_t kSignals = TouchLayer::all_of(AccessKind::Write, TouchRole::Volatile) |
                                     TouchLayer::all_of(AccessKind::AtomicWrite, TouchRole::Volatile);
  return std::ranges::any_of(reachable_buffers(layout), [](const UsedBuffer& used) {
    return used.first->is_on_host && (used.second.layers & kSignals) != 0;
  });
}

void LaunchRun::meet_new_buffers(const KernelLayout& layout) const {
  if (!is_wild(layout) || finds_buffers_late(layout)) return;
  for (; ids_met_ < memory.ids_used(); ++ids_met_) {
    Buffer* buffer = memory.find(address_of_object(kFirstBufferId + ids_met_));
    if (buffer == nullptr) continue;
    buffer->definedness.keep_bits();
    prepare(*buffer, layout.wild_usage, layout);
  }
}

bool LaunchRun::stall(const KernelLayout& layout, const std::function<bool()>& is_stuck) const {
  if (!touched_at_stall_) {
    for (Buffer* buffer : memory.live_buffers()) buffer->definedness.keep_bits();
  }
  // Other launches will use the same marks.
  const auto take_marks = [&] { touch_reader_.read(layout, touches_); };
  take_marks();
  std::uint64_t touched = 0;
  for (const Touch& touch : touches_) touched += touch.bytes.count();
  if (std::exchange(touched_at_stall_, touched) != touched && how.on_progress)
    how.on_progress(with_facts(touches_, layout), may_signal_host(layout));
  const bool gives_up = how.on_stall([&] {
    meet_new_buffers(layout);
    const bool answer = is_stuck();
    take_marks();
    return answer;
  });
  meet_new_buffers(layout);
  return gives_up;
}

Touches LaunchRun::take_touches(const KernelLayout& layout) {
  touch_reader_.read(layout, touches_);
  if (marking_ == Marking::All) return with_facts(std::move(touches_), layout);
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
  return with_facts(std::move(touches_), layout);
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
  if (layout.uses_heap && how.touches != WantedTouches::None) {
    state->on_free = [this, &layout](const Buffer& block, std::uint32_t site) {
      touch_reader_.add_free(block, layout.sites[site].where);
    };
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
