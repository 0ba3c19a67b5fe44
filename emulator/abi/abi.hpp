#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "emulator/abi/kernel_layout.hpp"

namespace kernscope::core {
enum class CancelReason : std::uint8_t;
}

// What generated code and the runtime share. The passes take field offsets from these structs.
namespace kernscope::core::emulator {

class Group;
struct Buffer;

// A device address:  | object id: 24 bits | 2^39 + offset: 40 bits |
// The bias leaves room on both sides, so a stray pointer is still blamed on the object that it came from.
// Ids below kFirstBufferId are indices into the running kernel's objects.
inline constexpr unsigned kOffsetBits = 40;
inline constexpr std::uint64_t kFirstBufferId = 1 << 20;
inline constexpr std::uint64_t kObjectIds = (std::uint64_t{1} << (64 - kOffsetBits)) - 1;

constexpr std::uint64_t address_of_object(std::uint64_t id) { return (2 * id + 1) << (kOffsetBits - 1); }

// PTX keeps shared addresses in 32 bits, so a CUDA kernel's own objects lie in a window of that size, in the
// range of id 0:  kWindow + | object id: 12 bits | 2^19 + offset: 20 bits |
inline constexpr std::uint64_t kWindow = address_of_object(0);
inline constexpr unsigned kWindowOffsetBits = 20;

constexpr std::uint64_t object_id_in(std::uint64_t address) {
  return address - kWindow <= UINT32_MAX ? (address - kWindow) >> kWindowOffsetBits : address >> kOffsetBits;
}

/// The address of a kernel's local or private object.
inline std::uint64_t own_address(const KernelLayout& layout, std::uint64_t id) {
  const std::uint64_t narrow = (2 * id + 1) << (kWindowOffsetBits - 1);
  const bool fits = narrow <= UINT32_MAX && layout.objects[id].size >> (kWindowOffsetBits - 1) == 0;
  return layout.api == Api::Cuda && fits ? kWindow + narrow : address_of_object(id);
}

/// No object's host address is less aligned than this, the size of the largest vector.
inline constexpr std::uint64_t kObjectAlignment = 128;

constexpr std::uint64_t aligned_size(std::uint64_t size) {
  return (size + kObjectAlignment - 1) & -kObjectAlignment;
}

/// Where an object is during one launch. The default is the object of null and wild pointers.
struct Object {
  std::uint64_t address = 0;
  std::uint64_t host = 0;     ///< For local and private objects, an offset in their arena.
  std::uint64_t defined = 0;  ///< Like `host`, for a bit for each of its bits. 0 for a wholly written buffer.
  std::uint64_t size = 0;
  // The size, or 0 if that use is forbidden, so that one comparison checks both.
  std::uint64_t readable = 0;
  std::uint64_t writable = 0;
  Space space = Space::Global;
  const Declaration* declaration = nullptr;
  Buffer* buffer = nullptr;
  // The race pre-filter's, if it watches this buffer: one for each granule, and one for each chunk.
  std::uint64_t* cells = nullptr;
  std::uint64_t* owners = nullptr;
};

/// An image's extent follows its buffer offset in its slot of the argument block.
inline constexpr std::uint64_t kExtentOffset = 8;

inline constexpr std::size_t kCollectiveOperands = 9;
/// The last holds the OriginHandle of the value, and then of the result.
inline constexpr std::size_t kOriginOperand = kCollectiveOperands - 1;

// A race pre-filter cell, or an access's stamp:  | epoch: 47 bits | item: 13 | past kinds: 2 | present kinds:
// 2 | Kinds are or-ed together, and conflict if that sets both bits.
inline constexpr std::uint64_t kReadKind = 1;
inline constexpr std::uint64_t kAtomicKind = 2;
inline constexpr std::uint64_t kWriteKind = 3;
inline constexpr unsigned kPastShift = 2;
inline constexpr unsigned kItemShift = 4;
inline constexpr unsigned kEpochShift = 17;
inline constexpr std::uint64_t kManyItems = (1U << kEpochShift) - (1U << kItemShift);

inline constexpr std::uint32_t kMaxGroupSize = 4096;
/// The pre-filter knows an asynchronous copy as a work-item beyond those of the largest group.
inline constexpr std::uint32_t kFirstCopyItem = kMaxGroupSize;

inline constexpr unsigned kChunkShift = 5;  ///< Granules in a chunk, which has one owner.

constexpr std::uint64_t prefilter_kind(AccessKind kind) {
  if (is_atomic(kind)) return kAtomicKind;
  return writes(kind) ? kWriteKind : kReadKind;
}

/// How often a group may go round waiting loops before the work-item at hand lets others run.
inline constexpr std::uint32_t kSpinBudget = 64;

struct GroupState {
  Size3 group_id{};
  Size3 num_groups{};
  Size3 global_offset{};
  std::uint64_t rank = 1;
  std::uint64_t shared_bytes = 0;
  /// LLVM takes one constant NaN for as good as another, so it must not know this one.
  std::uint32_t canonical_nan = kCanonicalNan;
  const Object* objects = nullptr;
  const std::byte* arguments = nullptr;
  const std::atomic<CancelReason>* cancel = nullptr;
  std::byte* local = nullptr;
  std::byte* frames = nullptr;
  std::uint64_t frame_stride = 0;
  std::byte* saved = nullptr;
  std::uint32_t* points = nullptr;    ///< Each work-item's suspension point.
  std::uint64_t* operands = nullptr;  ///< Each work-item's collective operands; the first becomes the result.
  std::uint32_t* warp_words = nullptr;  ///< The rows of ir/warp collective.hpp.
  Group* group = nullptr;
  std::uint64_t* local_cells = nullptr;
  std::uint64_t local_stamp = 0;  ///< The epoch: it moves on at each barrier that fences this memory.
  std::uint64_t global_stamp = 0;
  std::uint64_t launch_stamp = 0;
  std::uint64_t owner = 0;  ///< What chunks owned by this Group are marked with.

  // Generated code writes these.
  std::uint32_t spin_budget = kSpinBudget;
  std::uint32_t barrier_flags = 0;
  std::uint32_t barrier_scope = 0;
};

inline constexpr std::uint32_t kMixedPoints = UINT32_MAX;

/// Runs work-items from one suspension point to their next, and returns that, or kMixedPoints if they differ.
/// A row is the work-items that share y and z. Neither range is empty.
using Region = std::uint32_t (*)(GroupState* state, std::uint32_t first_row, std::uint32_t end_row,
                                 std::uint32_t first_x, std::uint32_t end_x);

// Calls from generated code, which names them "kernscope_NAME". `item` is the index in the group.
// What they throw is kept for their group, since generated code cannot be unwound.
namespace calls {

const Object* find_object(const GroupState* state, std::uint64_t address) noexcept;

void bad_access(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                std::int64_t offset, std::uint64_t size);
/// The access is outside the member array that starts at `start`, or is bad in any other way.
void bad_member_access(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                       std::int64_t offset, std::uint64_t size, std::uint32_t member, std::int64_t start);
void misaligned(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                std::int64_t offset, std::uint64_t size);
void out_of_scope(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                  std::int64_t offset, std::uint64_t size);
void bad_component(GroupState* state, std::uint32_t item, std::uint32_t site, std::int64_t lane,
                   std::uint32_t lanes);
void division_by_zero(GroupState* state, std::uint32_t item, std::uint32_t site);

/// `values` holds the format's address, then the lanes of the site's print operands.
std::int32_t print(GroupState* state, std::uint32_t item, std::uint32_t site, const std::uint64_t* values);

// The services of ir/primitives.hpp.
std::uint64_t print_list(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint64_t format,
                         std::uint64_t list);
void fail_assertion(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint64_t text);
std::uint64_t allocate(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint64_t size);
void deallocate(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint64_t address);
std::uint64_t read_clock(GroupState* state, std::uint32_t item, std::uint32_t site);
void bad_pixel(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint64_t object,
               std::int64_t x, std::int64_t y, std::int64_t z, std::uint64_t form);
void misuse_image(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint64_t message);
void count_block(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint64_t block);
void commit_copies(GroupState* state, std::uint32_t item, std::uint32_t site);
void await_copies(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint64_t batches_left);

void non_finite(GroupState* state, std::uint32_t item, std::uint32_t site, double result, double first,
                double second);

/// Before an access. `kind` is a pre-filter kind.
void prefilter_access(GroupState* state, std::uint32_t item, std::uint32_t kind, const Object* object,
                      std::uint64_t offset, std::uint64_t size);
void suspect_race(GroupState* state);
/// The same for the lanes of `mask`, whose items and accesses follow each other.
void prefilter_lanes(GroupState* state, std::uint32_t item, std::uint32_t kind, const Object* object,
                     std::uint64_t offset, std::uint64_t size, std::uint32_t mask);
/// Returns whether the group then owns both chunks.
std::uint32_t claim_chunks(GroupState* state, const Object* object, std::uint64_t first, std::uint64_t last);

/// After an access, for the exact race detector.
void record_access(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                   std::uint64_t offset, std::uint64_t size);
void record_atomic(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                   std::uint64_t offset, std::uint64_t size, std::uint32_t wrote, std::uint32_t order,
                   std::uint32_t scope);
/// After one side of a thread's asynchronous copy, for the pre-filter or the exact detector.
void record_async_access(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                         std::uint64_t offset, std::uint64_t size);
void record_fence(GroupState* state, std::uint32_t item, std::uint32_t flags, std::uint32_t order,
                  std::uint32_t scope);

void trace_write(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                 std::uint64_t offset, std::uint64_t size);

/// A load found never-written bits in these bytes.
OriginHandle read_undefined(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                            std::uint64_t offset, std::uint64_t size);
void store_undefined(GroupState* state, std::uint32_t item, const Object* object, std::uint64_t offset,
                     std::uint64_t size, OriginHandle origin);
void copy_undefined(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* to,
                    std::uint64_t to_offset, const Object* from, std::uint64_t from_offset,
                    std::uint64_t size);
void use_undefined(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint32_t use,
                   OriginHandle origin);

}  // namespace calls
}  // namespace kernscope::core::emulator
