#include "exec/common/host_layout.hpp"

#include <algorithm>

namespace kernscope::core::exec {

std::uint64_t HostLayout::address_at(std::uint64_t offset) const {
  if (row == 0) return address + offset;
  return address + offset / row / rows * slice_pitch + offset / row % rows * row_pitch + offset % row;
}

OffsetSet HostLayout::addresses_at(const OffsetSet& offsets) const {
  if (row == 0) return offsets.moved_by(address);
  OffsetSet addresses;
  offsets.for_each_range([&](std::uint64_t first, std::uint64_t size) {
    for (std::uint64_t at = first; at < first + size; at += row - at % row)
      addresses.append(address_at(at), std::min(first + size - at, row - at % row));
    return true;
  });
  return addresses;
}

std::pair<std::uint64_t, std::uint64_t> HostLayout::offsets_at(std::uint64_t first,
                                                               std::uint64_t size) const {
  const auto bytes_before = [this](std::uint64_t end) {
    const std::uint64_t distance = end - std::min(end, address);
    if (row == 0) return distance;
    const std::uint64_t in_slice = distance % slice_pitch;
    return distance / slice_pitch * rows * row +
           std::min(in_slice / row_pitch * row + std::min(in_slice % row_pitch, row), rows * row);
  };
  return {bytes_before(first),
          bytes_before(first + std::min(size, UINT64_MAX - first)) - bytes_before(first)};
}

}  // namespace kernscope::core::exec
