// A copy has no type, but padding has a shape. It follows a member, is shorter than the alignment that it
// ends on, and is the same in every element. An element that a kernel has missed is as long as the kernel's
// stores.

#include "exec/cuda/padding.hpp"

#include <algorithm>
#include <bit>

namespace kernscope::core::exec::cuda {
namespace {

constexpr std::size_t kLargestStruct = 1024;

bool is_unwritten(std::byte bits) { return bits == std::byte{0}; }

/// The alignment that would explain every hole; 0 if there is none.
std::size_t alignment_for(std::span<const std::byte> bits, std::uint64_t widest_store) {
  std::size_t most = 1;
  for (auto hole = std::ranges::find_if(bits, is_unwritten); hole != bits.end();) {
    const auto end = std::find_if_not(hole, bits.end(), is_unwritten);
    const std::size_t alignment = std::bit_ceil(static_cast<std::size_t>(end - hole) + 1);
    if (alignment > widest_store || (end - bits.begin()) % alignment != 0) return 0;
    most = std::max(most, alignment);
    hole = std::find_if(end, bits.end(), is_unwritten);
  }
  return most;
}

}  // namespace

bool has_only_padding(std::span<const std::byte> bits, std::uint64_t widest_store) {
  for (std::size_t size = 2; size <= std::min(bits.size(), kLargestStruct); size += 2) {
    if (bits.size() % size != 0) continue;
    const std::size_t alignment = alignment_for(bits.first(size), widest_store);
    if (alignment != 0 && size % alignment == 0 &&
        std::ranges::equal(bits.subspan(size), bits.first(bits.size() - size), {}, is_unwritten,
                           is_unwritten))
      return true;
  }
  return false;
}

}  // namespace kernscope::core::exec::cuda
