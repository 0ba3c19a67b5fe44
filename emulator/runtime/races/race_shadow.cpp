#include "emulator/runtime/races/race_shadow.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <thread>
#include <utility>

#include "emulator/runtime/races/access_slots.hpp"

namespace kernscope::core::emulator {

void ShadowPages::reserve(std::uint64_t size) {
  if (size <= pages_.size()) return;
  pages_ = {};  // So that the two never exist at once.
  pages_ = Pages(size);
  is_present_ = std::vector<std::atomic<bool>>((size >> kBatchShift) + 1);
}

void ShadowPages::populate(std::uint64_t step) {
  pages_.populate(step << kBatchShift, std::uint64_t{1} << kBatchShift);
  is_present_[step].store(true, std::memory_order_relaxed);
}

void SavedChunks::begin(std::span<std::byte> array, unsigned chunk_shift, bool may_be_untouched) {
  may_be_untouched_ = may_be_untouched;
  array_ = array;
  chunk_shift_ = chunk_shift;
  if (array.empty()) return;
  copy_.reserve(array.size());
  fills_.reserve(((array.size() >> chunk_shift) + 1) * sizeof(std::uint16_t));
}

std::span<std::byte> SavedChunks::bytes_of(std::uint64_t chunk) const {
  const std::uint64_t start = std::min(chunk << chunk_shift_, array_.size());
  return array_.subspan(start, std::min(std::uint64_t{1} << chunk_shift_, array_.size() - start));
}

void SavedChunks::save(std::uint64_t chunk) {
  const std::span<std::byte> bytes = bytes_of(chunk);
  if (bytes.empty()) return;
  // A read would map the system's huge page of zeros, which the kernel's writes then split into a fault for
  // each page.
  if (may_be_untouched_)
    __atomic_fetch_or(reinterpret_cast<volatile std::uint8_t*>(bytes.data()), 0, __ATOMIC_RELAXED);
  // A kernel that works in tiles has too many rows for the processor to see where each goes on.
  const std::span<const std::byte> next =
      chunk_shift_ < kLargeChunkShift ? bytes_of(chunk + 1) : std::span<std::byte>();
  for (std::uint64_t at = 0; at < next.size(); at += kCacheLine) __builtin_prefetch(&next[at], 1);
  std::uint16_t& fill = fills_.as<std::uint16_t>()[chunk];
  fill = is_filled(bytes, bytes.front()) ? std::to_integer<std::uint16_t>(bytes.front()) : kCopied;
  if (fill != kCopied) return;
  std::byte* copy = copy_.as<std::byte>() + (chunk << chunk_shift_);
  copy_.prepare(chunk << chunk_shift_);
  for (std::uint64_t at = 0; at < next.size(); at += kCacheLine)
    __builtin_prefetch(copy + bytes.size() + at, 1);
  std::memcpy(copy, bytes.data(), bytes.size());
}

void SavedChunks::restore(std::uint64_t chunk) const {
  const std::span<std::byte> bytes = bytes_of(chunk);
  if (bytes.empty()) return;
  if (const std::uint16_t fill = fills_.as<std::uint16_t>()[chunk]; fill != kCopied) {
    std::memset(bytes.data(), fill, bytes.size());
  } else {
    std::memcpy(bytes.data(), copy_.as<std::byte>() + (chunk << chunk_shift_), bytes.size());
  }
}

void RaceShadow::lay_out(Buffer& watched, const Usage& use, Watch how, std::uint64_t launch_stamp) {
  buffer = &watched;
  usage = use;
  watch = how;
  first_stamp_ = launch_stamp_ = launch_stamp;
  granule_shift = watch == Watch::Cells ? usage.granule_shift : usage.finest_shift;
  chunk_shift = watch < Watch::Cells ? kLargeChunkShift : emulator::chunk_shift(usage.granule_shift);
  tallied_count_ = 0;
  chunks_ = (buffer->data.size() >> chunk_shift) + 1;
  needs_closer_watch = false;
  visited_cells_ = nullptr;
  slots = Pages(watch == Watch::Slots ? ((buffer->data.size() >> granule_shift) + 1) * sizeof(Slot) : 0);
  locks = std::vector<SpinLock>(watch == Watch::Slots ? chunks_ : 0);
  owners_.reserve(chunks_ * sizeof(std::uint64_t));
  buffer->object.shadow = this;
  buffer->object.foreign_cells = &visited_cells_;
}

void RaceShadow::begin(Buffer& watched, const Usage& use, Watch how, std::uint64_t launch_stamp) {
  lay_out(watched, use, how, launch_stamp);
  if (has_cells()) cells_.reserve((chunks_ << chunk_shift >> granule_shift) * sizeof(std::uint64_t));
  std::byte* bits = buffer->object.defined.pointer();
  old_data_.begin(buffer->data.bytes(), chunk_shift, bits != nullptr);
  if (watch == Watch::Tally) {
    tally_.reserve(chunks_ << chunk_shift >> granule_shift);
    tallied_chunks_.reserve(chunks_ * sizeof(std::uint64_t));
    buffer->object.tally = tally_.as<std::uint8_t>();
    if (!usage.read && !usage.copied_into) hidden_bits_ = std::exchange(bits, nullptr);
    buffer->object.defined = Storage(bits);
  }
  old_bits_.begin({bits, bits != nullptr ? buffer->data.size() : 0}, chunk_shift, true);
  buffer->object.cells = cells();
  buffer->object.owners = owners_.as<std::uint64_t>();
}

void RaceShadow::begin_new(Buffer& block, const Usage& use, std::uint64_t launch_stamp) {
  lay_out(block, use, Watch::Slots, launch_stamp);
}

bool RaceShadow::claim_first(std::uint64_t chunk, std::uint64_t owner) {
  const std::atomic_ref holder(owners_.as<std::uint64_t>()[chunk]);
  std::uint64_t old = holder.load(std::memory_order_acquire);
  if (old < launch_stamp_ &&
      holder.compare_exchange_strong(old, launch_stamp_ + kBeingClaimed, std::memory_order_acquire)) {
    if (has_cells()) {
      const std::uint64_t bytes = sizeof(std::uint64_t) << chunk_shift >> granule_shift;
      cells_.prepare(chunk * bytes);
      for (std::uint64_t at = 0; at < bytes && chunk + 1 < chunks_; at += kCacheLine)
        __builtin_prefetch(cells_.as<std::byte>() + (chunk + 1) * bytes + at, 1);
    }
    if (old < first_stamp_ && watch == Watch::Tally) {
      tally_.prepare(chunk << chunk_shift >> granule_shift);
      std::ranges::fill(marks_of(chunk), 0);
      tallied_chunks_.as<std::uint64_t>()[tallied_count_++] = chunk;
    }
    if (old < first_stamp_) {
      old_data_.save(chunk);
      old_bits_.save(chunk);
    }
    // Generated code takes a chunk that its group does not own to the runtime.
    const bool is_owned = watch != Watch::Slots && owner > launch_stamp_;
    holder.store(is_owned ? owner : launch_stamp_ + kNobody, std::memory_order_release);
    return is_owned;
  }
  // Nobody may write until the contents are saved.
  for (; old == launch_stamp_ + kBeingClaimed; old = holder.load(std::memory_order_acquire))
    std::this_thread::yield();
  return old == owner;
}

std::span<std::uint8_t> RaceShadow::marks_of(std::uint64_t chunk) const {
  const unsigned shift = chunk_shift - granule_shift;
  return {tally_.as<std::uint8_t>() + (chunk << shift), std::uint64_t{1} << shift};
}

std::uint64_t RaceShadow::count_marks() const {
  std::uint64_t count = 0;
  for (const std::uint64_t chunk : tallied_chunks()) {
    const std::span<const std::uint8_t> marks = marks_of(chunk);
    count += is_filled(std::as_bytes(marks), std::byte{1}) ? marks.size()
                                                           : std::reduce(marks.begin(), marks.end(), 0U);
  }
  return count;
}

void RaceShadow::show_bits() {
  if (hidden_bits_ != nullptr) buffer->object.defined = Storage(std::exchange(hidden_bits_, nullptr));
}

void RaceShadow::keep() {
  std::byte* bits = hidden_bits_;
  if (bits == nullptr) return;
  show_bits();
  if (count_marks() << granule_shift == buffer->data.size()) {
    buffer->definedness.mark_all_written();
    buffer->object.defined = {};
    return;
  }
  for (const std::uint64_t chunk : tallied_chunks()) {
    const std::span<const std::uint8_t> marks = marks_of(chunk);
    for (auto run = std::ranges::find(marks, 1); run != marks.end();) {
      const auto end = std::find(run, marks.end(), 0);
      std::memset(bits + ((&*run - tally_.as<std::uint8_t>()) << granule_shift), 0xff,
                  (end - run) << granule_shift);
      run = std::find(end, marks.end(), 1);
    }
  }
}

void RaceShadow::undo() {
  show_bits();
  for (std::uint64_t chunk = 0; chunk < chunks_; ++chunk) {
    if (owners_.as<std::uint64_t>()[chunk] < first_stamp_) continue;
    old_data_.restore(chunk);
    old_bits_.restore(chunk);
  }
}

void RaceShadow::rewind(std::uint64_t offset, std::uint64_t size) {
  is_rewound_.resize(chunks_);
  for (std::uint64_t chunk = offset >> chunk_shift; chunk << chunk_shift < offset + size; ++chunk) {
    if (is_rewound_[chunk]) continue;
    is_rewound_[chunk] = true;
    for (const SavedChunks* saved : {&old_data_, &old_bits_}) {
      const std::span<std::byte> bytes = saved->bytes_of(chunk);
      rewound_.emplace_back(bytes.data(), Bytes(bytes.begin(), bytes.end()));
      if (owners_.as<std::uint64_t>()[chunk] >= first_stamp_) saved->restore(chunk);
    }
  }
}

void RaceShadow::end_rewinding() {
  for (const auto& [place, bytes] : std::exchange(rewound_, {})) std::ranges::copy(bytes, place);
  is_rewound_.clear();
}

std::uint64_t& RaceShadow::foreign_cell(std::uint64_t granule) {
  if (visited_cells_.load(std::memory_order_acquire) == nullptr) {
    const std::scoped_lock lock(mutex_);
    visits_.reserve(chunks_ * sizeof(std::uint64_t));
    foreign_cells_.reserve((chunks_ << chunk_shift >> granule_shift) * sizeof(std::uint64_t));
    visited_cells_.store(foreign_cells_.as<std::uint64_t>(), std::memory_order_release);
  }
  // Writing only when needed keeps the line in every core's cache.
  const std::atomic_ref visit(visits_.as<std::uint64_t>()[granule << granule_shift >> chunk_shift]);
  if (visit.load(std::memory_order_relaxed) != launch_stamp_)
    visit.store(launch_stamp_, std::memory_order_relaxed);
  return foreign_cells_.as<std::uint64_t>()[granule];
}

bool RaceShadow::owned_and_foreign_cells_conflict() const {
  const auto kinds_in = [&](const ShadowPages& pages, std::uint64_t granule) {
    const std::uint64_t cell = pages.as<std::uint64_t>()[granule];
    return cell >= launch_stamp_ ? cell >> kPastShift & kWriteKind : 0;
  };
  const unsigned shift = chunk_shift - granule_shift;
  for (std::uint64_t chunk = 0; visited_cells_ != nullptr && chunk < chunks_; ++chunk) {
    if (visits_.as<std::uint64_t>()[chunk] != launch_stamp_) continue;
    for (std::uint64_t granule = chunk << shift; granule >> shift == chunk; ++granule) {
      const std::uint64_t own = kinds_in(cells_, granule);
      const std::uint64_t foreign = kinds_in(foreign_cells_, granule);
      if (own != 0 && foreign != 0 && (own | foreign) == kWriteKind) return true;
    }
  }
  return false;
}

}  // namespace kernscope::core::emulator
