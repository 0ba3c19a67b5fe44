#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>

#include "emulator/abi/address.hpp"
#include "emulator/abi/warp_ops.hpp"
#include "model/support/round_up.hpp"

namespace kernscope::core {
enum class CancelReason : std::uint8_t;
}

// What generated code and the runtime share. The passes take field offsets from these structs.
namespace kernscope::core::emulator {

class Group;
class RaceShadow;
struct Buffer;

/// No object's host address is less aligned than this, the size of the largest vector.
inline constexpr std::uint64_t kObjectAlignment = 128;

constexpr std::uint64_t aligned_size(std::uint64_t size) { return round_up(size, kObjectAlignment); }

inline constexpr std::array<std::uint8_t*, TouchLayer::kCount> kNoMarks{};

/// Where an object is during one launch. The default is the object of null and wild pointers.
struct Object {
  DeviceAddress address{};
  Storage host;
  Storage defined;  ///< A bit for each of its bits. Null for a wholly written buffer.
  std::uint64_t size = 0;
  // The size, or 0 if that use is forbidden, so that one comparison checks both.
  std::uint64_t readable = 0;
  std::uint64_t writable = 0;
  Space space = Space::Global;
  const Declaration* declaration = nullptr;
  Buffer* buffer = nullptr;
  bool is_image = false;
  // The race pre-filter's, if it watches this buffer. A granule has a cell, and a chunk an owner.
  RaceShadow* shadow = nullptr;
  std::uint64_t* cells = nullptr;
  std::uint64_t* owners = nullptr;
  const std::atomic<std::uint64_t*>* foreign_cells = nullptr;  ///< Null in it until a group needs them.
  std::uint8_t* tally = nullptr;
  std::uint8_t* const* marks = kNoMarks.data();  ///< By TouchLayer.
};

/// An image's extent follows its buffer offset in its slot of the argument block.
inline constexpr std::uint64_t kExtentOffset = 8;

inline constexpr std::size_t kCollectiveOperands = 9;
/// The last holds the OriginHandle of the value, and then of the result.
inline constexpr std::size_t kOriginOperand = kCollectiveOperands - 1;

// A race pre-filter cell, or an access's stamp:
//
//   | epoch: 44 bits | item: 13 | step: 3 | kinds beyond this epoch ("past"): 2 | kinds in this epoch: 2 |
//
// Kinds are or-ed together, and conflict if that sets both bits. In a buffer, the step counts the barriers
// of this epoch, which do not fence it.
inline constexpr std::uint64_t kReadKind = 1;
inline constexpr std::uint64_t kAtomicKind = 2;
inline constexpr std::uint64_t kWriteKind = 3;
inline constexpr unsigned kPastShift = 2;
inline constexpr unsigned kStepShift = 4;
inline constexpr unsigned kItemShift = 7;
inline constexpr unsigned kWarpShift = kItemShift + 5;
inline constexpr unsigned kEpochShift = 20;
inline constexpr std::uint64_t kPastBits = kWriteKind << kPastShift;
inline constexpr std::uint64_t kKindBits = (1U << kStepShift) - 1;
inline constexpr std::uint64_t kStepBits = (1U << kItemShift) - (1U << kStepShift);
/// In local memory with warp epochs, in place of the step.
inline constexpr std::uint64_t kManyLanes = 1U << kStepShift;
inline constexpr std::uint64_t kManyItems = (1U << kEpochShift) - (1U << kItemShift);
/// As an item. The cell has the first of them, with an epoch that no group uses.
inline constexpr std::uint64_t kSeveralGroups = kManyItems - (1 << kItemShift);

inline constexpr std::uint32_t kMaxGroupSize = 4096;
/// The pre-filter knows an asynchronous copy as a work-item beyond those of the largest group.
inline constexpr std::uint32_t kFirstCopyItem = kMaxGroupSize;
inline constexpr std::uint32_t kMostCopyItems = kMaxGroupSize - kWarpSize;

/// A chunk has 32 granules, and at least 128 bytes.
constexpr unsigned chunk_shift(unsigned granule_shift) { return std::max(granule_shift, 2U) + 5; }

/// That of a buffer without cells, in bytes.
inline constexpr unsigned kLargeChunkShift = 12;

/// The kinds that an access leaves in a cell; none if it is ignored.
constexpr std::uint64_t marks_of(AccessKind access, const RaceTraits& traits, Space space) {
  if (traits.is_ignored) return 0;
  std::uint64_t kind = writes(access) ? kWriteKind : kReadKind;
  if (traits.stores_one_value || (is_atomic(traits.kind_for(access)) && traits.extent >= Extent::Group))
    kind = kAtomicKind;
  if (traits.extent < Extent::Group) kind = kWriteKind;
  // To other groups, an atomic that does not reach them is a write.
  return (traits.extent == Extent::Group && space != Space::Local ? kWriteKind : kind) << kPastShift | kind;
}

/// What a group may spend on going round waiting loops, before the work-item at hand lets others run.
inline constexpr std::uint32_t kSpinBudget = 64;

struct GroupState {
  Size3 group_id{};
  Size3 local_size{};
  std::uint64_t row_length = 0;  ///< Of the arrays that have an element for each work-item.
  Size3 num_groups{};
  Size3 global_offset{};
  std::uint64_t rank = 1;
  std::uint64_t shared_bytes = 0;
  /// LLVM takes one constant NaN for as good as another, so it must not know this one.
  std::uint32_t canonical_nan = kCanonicalNan;
  const Object* objects = nullptr;
  std::byte* const* counters = nullptr;  ///< By object: what stands for `host` in a Counter.
  const std::byte* arguments = nullptr;
  const std::atomic<CancelReason>* cancel = nullptr;
  std::byte* local = nullptr;
  std::byte* frames = nullptr;
  std::uint64_t frame_stride = 0;
  std::byte* saved = nullptr;
  std::uint32_t* points = nullptr;    ///< Each work-item's suspension point.
  std::uint64_t* operands = nullptr;  ///< Each work-item's collective operands; the first becomes the result.
  std::uint32_t* warp_words = nullptr;  ///< The rows of warp_ops.hpp.
  Group* group = nullptr;
  /// Takes what a runtime call throws: generated code cannot be unwound.
  std::exception_ptr* failure = nullptr;
  std::uint64_t* local_cells = nullptr;
  /// By Domain. Each is an epoch, which moves on at a barrier that fences that memory.
  std::array<std::uint64_t, kDomains> stamps{};
  const std::uint64_t* warp_stamps = nullptr;  ///< The local epoch that each warp's last barrier began.
  std::uint64_t launch_stamp = 0;
  std::uint32_t ordered_domains = 0;  ///< Those with vector clocks, as fence flags.
  std::uint64_t owner = 0;            ///< What chunks owned by this Group are marked with.

  // Generated code writes these.
  std::uint64_t tallied = 0;  ///< How many granules it has marked.
  std::uint32_t spin_budget = kSpinBudget;
  std::uint32_t barrier_flags = 0;
  std::uint32_t barrier_scope = 0;
  std::uint32_t has_waited = 0;  ///< Whether any work-item has, for the launch before this one.
};

inline constexpr std::uint32_t kMixedPoints = UINT32_MAX;

/// Runs work-items from one suspension point to their next, and returns that, or kMixedPoints if they differ.
/// A row is the work-items that share y and z. Neither range is empty.
using Region = std::uint32_t (*)(GroupState* state, std::uint32_t first_row, std::uint32_t end_row,
                                 std::uint32_t first_x, std::uint32_t end_x);

}  // namespace kernscope::core::emulator
