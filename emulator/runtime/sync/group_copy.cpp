#include "emulator/runtime/sync/group_copy.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "emulator/runtime/definedness/origins.hpp"
#include "emulator/runtime/faults/memory_faults.hpp"
#include "emulator/runtime/races/race_detector.hpp"
#include "emulator/runtime/races/race_prefilter.hpp"
#include "emulator/runtime/services/observer.hpp"
#include "model/types/number.hpp"

namespace kernscope::core::emulator {
namespace {

/// One side of a copy, with the elements of it that may be touched.
class CheckedSide {
 public:
  CheckedSide(Group& group, const CopyRequest& copy, const CopyRequest::Side& side, AccessKind kind)
      : object_(group.launch().find_object(side.address)),
        element_size_(copy.element_size),
        offset_(static_cast<std::int64_t>(side.address - object_.address)),
        step_(Integer{std::min(side.stride, kMaxBufferBytes)} * copy.element_size) {
    const Integer last_start =
        Integer{writes(kind) ? object_.writable : object_.readable} - copy.element_size;
    if (offset_ <= last_start && (offset_ >= 0 || step_ != 0)) {
      first = offset_ >= 0 ? 0 : static_cast<std::uint64_t>((step_ - 1 - offset_) / step_);
      end = step_ == 0 ? copy.elements
                       : static_cast<std::uint64_t>(
                             std::min<Integer>((last_start - offset_) / step_ + 1, copy.elements));
    }
    const Integer span = std::min<Integer>((copy.elements - 1) * step_ + copy.element_size, INT64_MAX / 2);
    const FaultyAccess access{copy.site, 0, kind, object_, offset_, static_cast<std::uint64_t>(span)};
    if (first != 0 || end != copy.elements) report_bad_access(group, access);
    if (word_of(side.address) % copy.element_size != 0) report_misaligned(group, access, copy.element_size);
  }

  [[nodiscard]] bool has(std::uint64_t element) const { return element >= first && element < end; }
  [[nodiscard]] Bytespan bytes(std::uint64_t element, std::uint64_t count) const {
    return {&object_, static_cast<std::uint64_t>(offset_ + element * step_), count * element_size_};
  }

  std::uint64_t first = 0;
  std::uint64_t end = 0;

 private:
  const Object& object_;
  std::uint64_t element_size_;
  std::int64_t offset_;
  Integer step_;
};

bool is_written(std::span<const std::byte> bits) {
  return std::ranges::all_of(bits, [](std::byte byte) { return byte == std::byte{0xff}; });
}

void copy_definedness(Group& group, const CopyRequest& copy, const Bytespan& to, const Bytespan& from) {
  std::byte* to_bits = group.defined_bits(*to.object);
  if (to_bits == nullptr) return;
  std::memset(to_bits + to.offset, 0xff, to.size);
  const std::byte* from_bits = from.object != nullptr ? group.defined_bits(*from.object) : nullptr;
  for (std::uint64_t at = 0; from_bits != nullptr && at < to.size; at += copy.element_size) {
    const Bytespan element{from.object, from.offset + at, copy.element_size};
    const std::span value(from_bits + element.offset, copy.unpadded_size);
    if (is_written(value)) continue;
    if (to.object->space == Space::Local) {
      std::ranges::copy(value, to_bits + to.offset + at);
      group.origins->copy(0, copy.site, {to.object, to.offset + at, element.size}, element);
    } else {
      group.report(FindingKind::Uninitialized, copy.site, 0, [&] {
        return group.origins->describe(BadUse::Store, group.origins->read(0, copy.site, element));
      });
    }
  }
}

void mark_copied(const KernelLayout& layout, std::uint32_t site, AccessKind kind, const Bytespan& bytes) {
  const unsigned layer = TouchLayer{kind}.number();
  if (layout.touches.sites.empty()) return;
  const std::vector<TouchSite>& sites = layout.touches.sites[layer];
  const auto own = std::find(sites.begin(), sites.end() - 1, TouchSite{layout.sites[site].where, kind});
  calls::mark_touch(bytes.object, bytes.offset, bytes.size, layer, own - sites.begin() + 1);
}

}  // namespace

void GroupCopy::prefilter(Group& group, const Touch& touch) const {
  // Copies that share an item never overlap in time, so each precedes the next.
  if (slot_ >= kMostCopyItems) {
    group.launch().suspect_race();
  } else {
    group.launch().prefilter->touch(group, {kFirstCopyItem + slot_, site_, touch.kind, touch.bytes});
  }
}

void GroupCopy::stay_in_flight(Group& group) const {
  for (const Touch& touch : touches_) prefilter(group, touch);
}

void GroupCopy::complete(Group& group) const {
  if (RaceDetector* detector = group.launch().detector) detector->complete_copy(group, kCopyItem, number_);
  for (const auto& [bytes, kind] : touches_) {
    if (bytes.object->space == Space::Local)
      group.launch().prefilter->forget_local_accesses(group, kFirstCopyItem + slot_, bytes);
  }
}

/// Whole elements that are adjacent on both sides. `from` has no object if the source was refused.
void GroupCopy::copy_run(Group& group, const CopyRequest& request, const Bytespan& to, const Bytespan& from) {
  const std::array<Touch, 2> both{{{from, AccessKind::Read}, {to, AccessKind::Write}}};
  const auto touches = std::span(both).last(from.object != nullptr ? 2 : 1);
  for (const Touch& touch : touches) {
    calls::rewind_bytes(&group.state(), touch.bytes.object, touch.bytes.offset, touch.bytes.size);
    if (group.launch().prefilter != nullptr) prefilter(group, touches_.emplace_back(touch));
  }
  if (group.observer != nullptr) group.observer->keep(to);
  std::byte* target = group.host_address(*to.object, 0) + to.offset;
  if (from.object != nullptr) {
    std::memmove(target, group.host_address(*from.object, 0) + from.offset, to.size);
  } else {
    std::memset(target, 0, to.size);
  }
  copy_definedness(group, request, to, from);
  calls::trace_write(&group.state(), 0, site_, to.object, to.offset, to.size);
  for (const auto& [bytes, kind] : touches) {
    mark_copied(group.launch().layout, site_, kind, bytes);
    if (group.observer != nullptr) group.observer->observe(0, site_, bytes, writes(kind));
    if (RaceDetector* detector = group.launch().detector)
      detector->access(group, kCopyItem, site_, kind, bytes);
  }
}

GroupCopy::GroupCopy(Group& group, const CopyRequest& copy, std::uint32_t slot)
    : site_(copy.site), slot_(slot) {
  if (RaceDetector* detector = group.launch().detector) number_ = detector->begin_copy();
  if (copy.elements == 0) return;
  const CheckedSide source(group, copy, copy.source, AccessKind::Read);
  const CheckedSide destination(group, copy, copy.destination, AccessKind::Write);
  const bool adjacent = copy.source.stride == 1 && copy.destination.stride == 1;
  // With a stride of 0 only the last write would be seen, however many there are.
  std::uint64_t element = copy.destination.stride == 0 ? copy.elements - 1 : destination.first;
  while (element < destination.end) {
    const std::uint64_t count =
        adjacent && source.has(element) ? std::min(source.end, destination.end) - element : 1;
    copy_run(group, copy, destination.bytes(element, count),
             source.has(element) ? source.bytes(element, count) : Bytespan{});
    element += count;
  }
}

}  // namespace kernscope::core::emulator
