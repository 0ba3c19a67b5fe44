#include "emulator/checks/race_screen.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>

#include "emulator/runtime/group.hpp"

namespace kernscope::emulator {
namespace {

constexpr unsigned kPastShift = 2;
constexpr unsigned kEpochBits = 20;
constexpr unsigned kLaunchBits = 61;

struct Step {
  std::uint64_t cell;
  bool conflict;
};

/// An access in the same epoch as those that `cell` sums up.
Step join_epoch(std::uint64_t cell, std::uint64_t stamp, std::uint64_t kind) {
  const bool shared = (cell ^ stamp) >> kItemShift != 0;
  cell |= kind;
  return {shared ? cell | kManyItems : cell, shared && (cell & kWriteKind) == kWriteKind};
}

bool screen_local(const GroupState& state, std::uint32_t item, std::uint64_t kind, std::uint64_t start,
                  std::uint64_t size) {
  const unsigned shift = state.group->launch().layout.local_granule_shift;
  const std::uint64_t stamp = state.local_stamp + (std::uint64_t{item} << kItemShift);
  bool conflict = false;
  for (std::uint64_t granule = start >> shift; granule << shift < start + size; ++granule) {
    std::uint64_t& cell = state.local_cells[granule];
    const Step step = join_epoch(cell < state.local_stamp ? stamp : cell, stamp, kind);
    cell = step.cell;
    conflict |= step.conflict;
  }
  return conflict;
}

}  // namespace

void RaceScreen::begin(std::span<const UsedBuffer> buffers, std::uint64_t groups) {
  const auto group_bits = static_cast<unsigned>(std::bit_width(groups));
  group_shift_ = std::clamp(kLaunchBits - group_bits, kEpochShift, kEpochShift + kEpochBits);
  if (end_stamp_ >> (kLaunchBits + 1) != 0) {
    end_stamp_ = 0;
    ++generation_;
  }
  launch_stamp_ = ((end_stamp_ >> group_shift_) + 1) << group_shift_;
  end_stamp_ = first_stamp(groups);
  for (const auto& [buffer, usage] : buffers) {
    if (!usage.written) continue;
    ScreenState& state = buffer->screen;
    const std::uint64_t size = aligned_size(buffer->data.size());
    const std::uint64_t cell_bytes = (size >> usage.granule_shift) * sizeof(std::uint64_t);
    if (state.cells.size() < cell_bytes || state.generation != generation_) state.cells = Pages(cell_bytes);
    if (state.old_data.size() == 0) state.old_data = Pages(size);
    if (buffer->object.defined == 0) state.old_bits = {};
    if (buffer->object.defined != 0 && state.old_bits.size() == 0) state.old_bits = Pages(size);
    state.generation = generation_;
    state.granule_shift = usage.granule_shift;
    state.active = true;
  }
}

bool RaceScreen::is_written(std::uint64_t cell) const {
  return cell >= launch_stamp_ && (cell >> kPastShift & kAtomicKind) != 0;
}

void RaceScreen::end(std::span<const UsedBuffer> buffers, bool undo) const {
  for (const auto& [buffer, usage] : buffers) {
    ScreenState& state = buffer->screen;
    if (!std::exchange(state.active, false) || !undo) continue;
    const std::uint64_t granule = std::uint64_t{1} << state.granule_shift;
    for (std::uint64_t at = 0; at < buffer->data.size(); at += granule) {
      if (!is_written(state.cells.as<std::uint64_t>()[at / granule])) continue;
      std::memcpy(buffer->data.data() + at, state.old_data.data() + at, granule);
      if (buffer->defined_bits != nullptr)
        std::memcpy(buffer->defined_bits + at, state.old_bits.data() + at, granule);
    }
  }
}

template <unsigned kShift>
bool RaceScreen::screen(Buffer& buffer, std::uint64_t offset, std::uint64_t size, std::uint64_t stamp,
                        std::uint64_t kind) const {
  using Granule = std::array<std::byte, std::size_t{1} << kShift>;
  const ScreenState& state = buffer.screen;
  bool conflict = false;
  for (std::uint64_t index = offset >> kShift; index << kShift < offset + size; ++index) {
    const std::atomic_ref cell(state.cells.as<std::uint64_t>()[index]);
    for (std::uint64_t old = cell.load(std::memory_order_relaxed);;) {
      const std::uint64_t past = old < launch_stamp_ ? kind : (old >> kPastShift & kWriteKind) | kind;
      Step step{stamp | kind, false};
      if (old >= launch_stamp_ && (old ^ stamp) >> group_shift_ != 0)
        step = {launch_stamp_, past == kWriteKind};
      if ((old ^ stamp) >> kEpochShift == 0) step = join_epoch(old, stamp, kind);
      step.cell |= past << kPastShift;
      conflict |= step.conflict;
      if (step.cell == old) break;
      // Read before the exchange: if that succeeds, nobody had begun to write.
      const Granule data = buffer.data.as<Granule>()[index];
      const Granule bits =
          buffer.defined_bits != nullptr ? reinterpret_cast<Granule*>(buffer.defined_bits)[index] : Granule{};
      if (!cell.compare_exchange_weak(old, step.cell, std::memory_order_acq_rel, std::memory_order_relaxed))
        continue;
      if (kind != kReadKind && !is_written(old)) {
        state.old_data.as<Granule>()[index] = data;
        if (buffer.defined_bits != nullptr) state.old_bits.as<Granule>()[index] = bits;
      }
      break;
    }
  }
  return conflict;
}

bool RaceScreen::conflicts(Buffer& buffer, std::uint64_t offset, std::uint64_t size, std::uint64_t stamp,
                           std::uint64_t kind) const {
  switch (buffer.screen.granule_shift) {
    case 0: return screen<0>(buffer, offset, size, stamp, kind);
    case 1: return screen<1>(buffer, offset, size, stamp, kind);
    case 2: return screen<2>(buffer, offset, size, stamp, kind);
    case 3: return screen<3>(buffer, offset, size, stamp, kind);
    default: return screen<4>(buffer, offset, size, stamp, kind);
  }
}

void calls::screen_access(GroupState* state, std::uint32_t item, std::uint32_t kind, const Object* object,
                          std::uint64_t offset, std::uint64_t size) noexcept {
  bool conflict = false;
  if (size == 0) return;  // It may have any offset.
  if (object->buffer != nullptr && object->buffer->screen.active) {
    const std::uint64_t stamp = state->global_stamp + (std::uint64_t{item} << kItemShift);
    conflict = state->group->launch().screen->conflicts(*object->buffer, offset, size, stamp, kind);
  } else if (object->space == Space::Local) {
    conflict = screen_local(*state, item, kind, object->host + offset, size);
  }
  if (conflict) suspect_race(state);
}

void calls::suspect_race(GroupState* state) noexcept { state->group->launch().suspect_race(); }

}  // namespace kernscope::emulator
