#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "emulator/runtime/memory/device_memory.hpp"
#include "emulator/runtime/races/spin_lock.hpp"

namespace kernscope::core::emulator {

/// Memory that is written piece by piece. A fault for each small page would cost more than the launch, so it
/// is asked of the system in large steps.
class ShadowPages {
 public:
  /// The contents are lost if it has to grow.
  void reserve(std::uint64_t size);
  void prepare(std::uint64_t offset) {
    if (!is_present_[offset >> kBatchShift].load(std::memory_order_relaxed)) populate(offset >> kBatchShift);
  }
  [[nodiscard]] std::uint64_t size() const { return pages_.size(); }
  template <class T>
  [[nodiscard]] T* as() const {
    return pages_.as<T>();
  }

 private:
  static constexpr unsigned kBatchShift = 21;

  void populate(std::uint64_t step);

  Pages pages_;
  std::vector<std::atomic<bool>> is_present_;
};

/// What some chunks of an array held before the launch. One that was filled with a single byte takes no room.
class SavedChunks {
 public:
  void begin(std::span<std::byte> array, unsigned chunk_shift, bool may_be_untouched);
  void save(std::uint64_t chunk);
  void restore(std::uint64_t chunk) const;
  [[nodiscard]] std::span<std::byte> bytes_of(std::uint64_t chunk) const;
  [[nodiscard]] std::uint64_t capacity() const { return copy_.size(); }

 private:
  static constexpr std::uint16_t kCopied = 256;

  std::span<std::byte> array_;
  unsigned chunk_shift_ = 0;
  bool may_be_untouched_ = false;
  ShadowPages copy_;
  ShadowPages fills_;
};

/// How closely the pre-filter follows some memory. Each way is tried when the one before it is suspicious.
enum class Watch : std::uint8_t {
  Backup,  ///< These two go with the Tracking of the same name.
  Tally,
  Cells,
  FineCells,  ///< With granules as small as any wild pointer's access.
  Slots,
};

/// What the race pre-filter keeps for one buffer during a launch. Old stamps mean nothing to a later launch,
/// so the next may use it for another buffer, and finds its pages ready.
class RaceShadow {
 public:
  /// As a chunk's owner, added to the launch's stamp. A Group's number is added to the last.
  static constexpr std::uint64_t kBeingClaimed = 0;
  static constexpr std::uint64_t kNobody = 1;
  static constexpr std::uint64_t kFirstGroup = 2;

  /// Gives the buffer's object its cells and owners.
  void begin(Buffer& watched, const Usage& use, Watch how, std::uint64_t launch_stamp);
  /// For a block that the launch has just allocated, and so has nothing to save.
  void begin_new(Buffer& block, const Usage& use, std::uint64_t launch_stamp);

  /// Returns whether `owner` has the chunk. Whoever comes first saves its contents.
  bool claim(std::uint64_t chunk, std::uint64_t owner) {
    const std::uint64_t old =
        std::atomic_ref(owners_.as<std::uint64_t>()[chunk]).load(std::memory_order_acquire);
    return old > launch_stamp_ ? old == owner : claim_first(chunk, owner);
  }
  /// Gives the buffer back the contents and definedness that it had at `begin`.
  void undo();
  /// Lets the launch's writes stand, unless they have been undone.
  void keep();
  /// Of a tally.
  [[nodiscard]] std::uint64_t count_marks() const;
  /// The same for the chunks of these bytes alone, unless they have been rewound already, keeping what they
  /// hold.
  void rewind(std::uint64_t offset, std::uint64_t size);
  /// Gives those chunks back what they held then.
  void end_rewinding();
  /// Cells and owners below this stamp are old from now on. Saved contents stay.
  void begin_phase(std::uint64_t stamp) {
    launch_stamp_ = stamp;
    visited_cells_ = nullptr;
  }
  [[nodiscard]] bool has_cells() const {
    return (watch == Watch::Cells || watch == Watch::FineCells) && usage.may_race();
  }

  [[nodiscard]] std::uint64_t* cells() const { return cells_.as<std::uint64_t>(); }
  /// Notes that the granule's chunk has had a visitor.
  std::uint64_t& foreign_cell(std::uint64_t granule);
  [[nodiscard]] bool owned_and_foreign_cells_conflict() const;

  [[nodiscard]] std::uint64_t capacity() const {
    return cells_.size() + tally_.size() + old_data_.capacity();
  }

  Buffer* buffer = nullptr;
  Usage usage;
  Watch watch = Watch::Cells;
  unsigned granule_shift = 0;
  unsigned chunk_shift = 0;  ///< In bytes.
  Pages slots;
  std::vector<SpinLock> locks;  ///< For each chunk's slots.
  std::atomic<bool> needs_closer_watch = false;

 private:
  void lay_out(Buffer& watched, const Usage& use, Watch how, std::uint64_t launch_stamp);
  [[nodiscard]] std::span<std::uint8_t> marks_of(std::uint64_t chunk) const;
  [[nodiscard]] std::span<const std::uint64_t> tallied_chunks() const {
    return {tallied_chunks_.as<std::uint64_t>(), tallied_count_};
  }
  void show_bits();
  bool claim_first(std::uint64_t chunk, std::uint64_t owner);

  std::uint64_t first_stamp_ = 0;
  std::uint64_t launch_stamp_ = 0;  ///< Of the phase.
  std::uint64_t chunks_ = 0;
  ShadowPages cells_;
  ShadowPages owners_;
  ShadowPages tally_;
  ShadowPages tallied_chunks_;
  std::atomic<std::uint64_t> tallied_count_ = 0;
  /// The definedness bits of a buffer that is only written. Its tally tells the same, so the launch skips
  /// them.
  std::byte* hidden_bits_ = nullptr;
  ShadowPages visits_;  ///< For each chunk, the launch's stamp if it has had a visitor.
  ShadowPages foreign_cells_;
  std::mutex mutex_;
  std::atomic<std::uint64_t*> visited_cells_ = nullptr;  ///< The foreign cells, once there is a visitor.
  SavedChunks old_data_;
  SavedChunks old_bits_;
  std::vector<bool> is_rewound_;
  std::vector<std::pair<std::byte*, Bytes>> rewound_;
};

}  // namespace kernscope::core::emulator
