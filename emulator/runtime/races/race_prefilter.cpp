#include "emulator/runtime/races/race_prefilter.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <thread>

#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr unsigned kEpochBits = 20;
constexpr unsigned kLaunchBits = 61;

bool is_other_item(std::uint64_t cell, std::uint64_t stamp) { return (cell ^ stamp) >> kItemShift != 0; }

/// Adds an access to a cell of its own epoch. Returns whether they conflict.
bool join_epoch(std::uint64_t& cell, std::uint64_t stamp, std::uint64_t kind) {
  cell |= kind;
  if (!is_other_item(cell, stamp)) return false;
  cell |= kManyItems;
  return (cell & kWriteKind) == kWriteKind;
}

std::span<std::uint64_t> local_cells(const GroupState& state, std::uint64_t start, std::uint64_t size) {
  const unsigned shift = state.group->launch().layout.races.local_granule_shift;
  return {state.local_cells + (start >> shift), state.local_cells + ((start + size - 1) >> shift) + 1};
}

std::uint64_t stamp_of(std::uint64_t epoch, std::uint32_t item) {
  return epoch + (std::uint64_t{item} << kItemShift);
}

bool prefilter_local(const GroupState& state, std::uint32_t item, std::uint64_t kind, std::uint64_t start,
                     std::uint64_t size) {
  const std::uint64_t stamp = stamp_of(state.local_stamp, item);
  bool conflict = false;
  for (std::uint64_t& cell : local_cells(state, start, size)) {
    if (cell < state.local_stamp) cell = stamp;
    conflict |= join_epoch(cell, stamp, kind);
  }
  return conflict;
}

std::uint64_t chunk_count(const Buffer& buffer) {
  return (buffer.data.size() >> buffer.prefilter.granule_shift >> kChunkShift) + 1;
}

void copy_chunk(const Buffer& buffer, std::uint64_t chunk, std::byte* to, const std::byte* from) {
  const unsigned shift = buffer.prefilter.granule_shift + kChunkShift;
  const std::uint64_t start = chunk << shift;
  if (buffer.data.size() > start)
    std::memcpy(to + start, from + start, std::min(std::uint64_t{1} << shift, buffer.data.size() - start));
}

/// A kernel that works in tiles has too many rows for the processor to see where each goes on.
void prefetch_chunk(const Buffer& buffer, std::uint64_t chunk) {
  constexpr std::uint64_t kLine = 64;
  if (chunk + 1 >= chunk_count(buffer)) return;
  const unsigned shift = buffer.prefilter.granule_shift + kChunkShift;
  for (std::uint64_t at = chunk << shift; at >> shift == chunk; at += kLine) {
    __builtin_prefetch(buffer.data.data() + at, 1);
    __builtin_prefetch(buffer.prefilter.old_data.data() + at, 1);
  }
  for (std::uint64_t cell = 0; cell >> kChunkShift == 0; cell += kLine / sizeof cell)
    __builtin_prefetch(buffer.object.cells + (chunk << kChunkShift) + cell, 1);
}

void ensure(Pages& pages, std::uint64_t size) {
  if (pages.size() < size) pages = Pages(size);
}

}  // namespace

void RacePrefilter::begin(std::span<const UsedBuffer> buffers, std::uint64_t groups) {
  const auto group_bits = static_cast<unsigned>(std::bit_width(groups));
  group_shift_ = std::clamp(kLaunchBits - group_bits, kEpochShift, kEpochShift + kEpochBits);
  if (end_stamp_ >> (kLaunchBits + 1) != 0) {
    end_stamp_ = 0;
    ++generation_;
  }
  launch_stamp_ = ((end_stamp_ >> group_shift_) + 1) << group_shift_;
  end_stamp_ = first_stamp(groups);
  for (const auto& [buffer, usage] : buffers) {
    PrefilterState& state = buffer->prefilter;
    buffer->object.cells = buffer->object.owners = nullptr;
    if (!usage.written) continue;
    if (state.generation != generation_) state = {.generation = generation_};
    state.granule_shift = usage.granule_shift;
    const std::uint64_t chunk_words = chunk_count(*buffer) * sizeof(std::uint64_t);
    for (Pages* cells : {&state.cells, &state.foreign_cells}) ensure(*cells, chunk_words << kChunkShift);
    for (Pages* chunks : {&state.owners, &state.visits}) ensure(*chunks, chunk_words);
    ensure(state.old_data, buffer->data.size());
    if (buffer->object.defined.pointer() == nullptr) state.old_bits = {};
    if (buffer->object.defined.pointer() != nullptr) ensure(state.old_bits, buffer->data.size());
    buffer->object.cells = state.cells.as<std::uint64_t>();
    buffer->object.owners = state.owners.as<std::uint64_t>();
  }
}

bool RacePrefilter::owned_and_foreign_cells_conflict(std::span<const UsedBuffer> buffers) const {
  const auto kinds_in = [&](const Pages& cells, std::uint64_t granule) {
    const std::uint64_t cell = cells.as<std::uint64_t>()[granule];
    return cell >= launch_stamp_ ? cell >> kPastShift & kWriteKind : 0;
  };
  for (const auto& [buffer, usage] : buffers) {
    const PrefilterState& state = buffer->prefilter;
    for (std::uint64_t chunk = 0; state.last_visit == launch_stamp_ && chunk < chunk_count(*buffer);
         ++chunk) {
      if (state.visits.as<std::uint64_t>()[chunk] != launch_stamp_) continue;
      for (std::uint64_t granule = chunk << kChunkShift; granule >> kChunkShift == chunk; ++granule) {
        const std::uint64_t own = kinds_in(state.cells, granule);
        const std::uint64_t foreign = kinds_in(state.foreign_cells, granule);
        if (own != 0 && foreign != 0 && (own | foreign) == kWriteKind) return true;
      }
    }
  }
  return false;
}

void RacePrefilter::undo(std::span<const UsedBuffer> buffers) const {
  for (const auto& [buffer, usage] : buffers) {
    for (std::uint64_t chunk = 0; usage.written && chunk < chunk_count(*buffer); ++chunk) {
      if (buffer->object.owners[chunk] < launch_stamp_) continue;
      copy_chunk(*buffer, chunk, buffer->data.data(), buffer->prefilter.old_data.data());
      if (buffer->object.defined.pointer() != nullptr)
        copy_chunk(*buffer, chunk, buffer->object.defined.pointer(), buffer->prefilter.old_bits.data());
    }
  }
}

RacePrefilter::Step RacePrefilter::step(std::uint64_t cell, std::uint64_t stamp, std::uint64_t kind) const {
  if (cell < launch_stamp_) return {stamp | kind << kPastShift | kind, false};
  const std::uint64_t past = (cell >> kPastShift & kWriteKind) | kind;
  if ((cell ^ stamp) >> group_shift_ != 0) return {launch_stamp_ | past << kPastShift, past == kWriteKind};
  if ((cell ^ stamp) >> kEpochShift != 0) return {stamp | past << kPastShift | kind, false};
  const bool conflict = join_epoch(cell, stamp, kind);
  return {cell | past << kPastShift, conflict};
}

bool RacePrefilter::claim(const Buffer& buffer, std::uint64_t chunk, std::uint64_t owner) const {
  const std::atomic_ref holder(buffer.object.owners[chunk]);
  std::uint64_t old = holder.load(std::memory_order_acquire);
  if (old < launch_stamp_ && holder.compare_exchange_strong(old, launch_stamp_, std::memory_order_acquire)) {
    prefetch_chunk(buffer, chunk + 1);
    copy_chunk(buffer, chunk, buffer.prefilter.old_data.data(), buffer.data.data());
    if (buffer.object.defined.pointer() != nullptr)
      copy_chunk(buffer, chunk, buffer.prefilter.old_bits.data(), buffer.object.defined.pointer());
    holder.store(owner, std::memory_order_release);
    return true;
  }
  // Nobody may write until the contents are saved.
  for (; old == launch_stamp_; old = holder.load(std::memory_order_acquire)) std::this_thread::yield();
  return old == owner;
}

bool RacePrefilter::update_foreign_cell(PrefilterState& state, std::uint64_t granule, std::uint64_t stamp,
                                        std::uint64_t kind) const {
  for (std::uint64_t* mark : {&state.last_visit, &state.visits.as<std::uint64_t>()[granule >> kChunkShift]}) {
    // Writing only when needed keeps the line in every core's cache.
    const std::atomic_ref visit(*mark);
    if (visit.load(std::memory_order_relaxed) != launch_stamp_)
      visit.store(launch_stamp_, std::memory_order_relaxed);
  }
  const std::atomic_ref cell(state.foreign_cells.as<std::uint64_t>()[granule]);
  for (std::uint64_t old = cell.load(std::memory_order_relaxed);;) {
    const Step next = step(old, stamp, kind);
    if (next.cell == old || cell.compare_exchange_weak(old, next.cell, std::memory_order_relaxed))
      return next.conflict;
  }
}

bool RacePrefilter::conflicts(Buffer& buffer, std::uint64_t offset, std::uint64_t size, std::uint64_t owner,
                              std::uint64_t stamp, std::uint64_t kind) const {
  const unsigned shift = buffer.prefilter.granule_shift;
  bool conflict = false;
  for (std::uint64_t granule = offset >> shift; granule << shift < offset + size; ++granule) {
    const std::uint64_t chunk = granule >> kChunkShift;
    if (std::atomic_ref(buffer.object.owners[chunk]).load(std::memory_order_relaxed) == owner ||
        claim(buffer, chunk, owner)) {
      const Step next = step(buffer.object.cells[granule], stamp, kind);
      buffer.object.cells[granule] = next.cell;
      conflict |= next.conflict;
    } else {
      conflict |= update_foreign_cell(buffer.prefilter, granule, stamp, kind);
    }
  }
  return conflict;
}

void forget_local_accesses(const GroupState& state, std::uint32_t item, std::uint64_t start,
                           std::uint64_t size) {
  for (std::uint64_t& cell : local_cells(state, start, size)) {
    if (!is_other_item(cell, stamp_of(state.local_stamp, item))) cell = 0;
  }
}

void calls::prefilter_access(GroupState* state, std::uint32_t item, std::uint32_t kind, const Object* object,
                             std::uint64_t offset, std::uint64_t size) noexcept {
  bool conflict = false;
  if (size == 0) return;  // It may have any offset.
  if (object->cells != nullptr) {
    const std::uint64_t stamp = stamp_of(state->global_stamp, item);
    conflict =
        state->group->launch().prefilter->conflicts(*object->buffer, offset, size, state->owner, stamp, kind);
  } else if (object->space == Space::Local) {
    conflict = prefilter_local(*state, item, kind, object->host.arena_offset() + offset, size);
  }
  if (conflict) suspect_race(state);
}

void calls::prefilter_lanes(GroupState* state, std::uint32_t item, std::uint32_t kind, const Object* object,
                            std::uint64_t offset, std::uint64_t size, std::uint32_t mask) noexcept {
  for_each_lane(mask, [&](std::uint32_t lane) {
    prefilter_access(state, item + lane, kind, object, offset + lane * size, size);
  });
}

std::uint32_t calls::claim_chunks(GroupState* state, const Object* object, std::uint64_t first,
                                  std::uint64_t last) noexcept {
  const RacePrefilter& prefilter = *state->group->launch().prefilter;
  return static_cast<std::uint32_t>(prefilter.claim(*object->buffer, first, state->owner) &&
                                    (last == first || prefilter.claim(*object->buffer, last, state->owner)));
}

void calls::suspect_race(GroupState* state) noexcept { state->group->launch().suspect_race(); }

}  // namespace kernscope::core::emulator
