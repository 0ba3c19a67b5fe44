#include "emulator/runtime/group_copy.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/checks/memory_faults.hpp"
#include "emulator/runtime/group.hpp"
#include "model/number.hpp"

namespace kernscope::emulator {
namespace {

/// One side of a copy, with the elements of it that may be touched.
class CheckedSide {
 public:
  CheckedSide(Group& group, const GroupCopy& copy, const GroupCopy::Side& side, AccessKind kind)
      : object_(group.launch().find_object(side.address)),
        host_(group.host_address(object_, 0)),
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
    if (side.address % copy.element_size != 0) report_misaligned(group, access, copy.element_size);
  }

  [[nodiscard]] bool has(std::uint64_t element) const { return element >= first && element < end; }
  [[nodiscard]] std::byte* at(std::uint64_t element) const {
    return host_ + static_cast<std::int64_t>(offset_ + element * step_);
  }

  std::uint64_t first = 0;
  std::uint64_t end = 0;

 private:
  const Object& object_;
  std::byte* host_;
  std::int64_t offset_;
  Integer step_;
};

}  // namespace

void copy_for_group(Group& group, const GroupCopy& copy) {
  if (copy.elements == 0) return;
  const CheckedSide source(group, copy, copy.source, AccessKind::Read);
  const CheckedSide destination(group, copy, copy.destination, AccessKind::Write);
  // With a stride of 0 only the last write would be seen, however many there are.
  const std::uint64_t first = copy.destination.stride == 0 ? copy.elements - 1 : destination.first;
  for (std::uint64_t element = first; element < destination.end; ++element) {
    if (source.has(element)) {
      std::memmove(destination.at(element), source.at(element), copy.element_size);
    } else {
      std::memset(destination.at(element), 0, copy.element_size);
    }
  }
}

}  // namespace kernscope::emulator
