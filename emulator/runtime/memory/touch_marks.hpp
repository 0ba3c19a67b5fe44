#pragma once

#include <array>
#include <vector>

#include "emulator/abi/touch_layer.hpp"
#include "emulator/runtime/memory/pages.hpp"
#include "model/types/offset_set.hpp"

namespace kernscope::core::emulator {

/// One buffer's layers of abi/touch_layer.hpp. Between launches all marks are clear.
class TouchMarks {
 public:
  explicit TouchMarks(std::uint64_t buffer_size) : buffer_size_(buffer_size) {}

  /// Makes the layers with these bits, and returns the table that generated code reads.
  std::uint8_t* const* provide(std::uint64_t layers);
  /// The bytes that have each site's number, less one. It clears their marks.
  std::vector<OffsetSet> take(unsigned layer);

 private:
  [[nodiscard]] std::uint64_t chunks_in(unsigned layer) const;

  std::uint64_t buffer_size_;
  std::array<std::uint8_t*, TouchLayer::kCount> table_{};
  std::vector<Pages> pages_;
};

/// What generated code does inline for a small access. Any thread may call it.
void mark_granules(std::uint8_t* marks, std::uint64_t first, std::uint64_t end, std::uint8_t number);

}  // namespace kernscope::core::emulator
