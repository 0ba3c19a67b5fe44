#pragma once

#include <vector>

#include "emulator/runtime/memory/device_memory.hpp"
#include "model/types/offset_set.hpp"

namespace kernscope::core::emulator {

/// The bytes of one buffer that one line of a kernel has touched in one way.
struct Touch {
  DeviceAddress buffer{};
  TouchSite site;
  TouchRole role = TouchRole::Plain;
  OffsetSet bytes;
  bool is_exact = true;  ///< Otherwise the launch left no marks, and these are all that it may have touched.
};

/// Gives a launch's buffers their marks, and reads them.
class TouchReader {
 public:
  void provide(Buffer& buffer, const Usage& usage, const KernelLayout& layout);
  /// Adds those since the last call to the touches from earlier ones.
  void read(const KernelLayout& layout, std::vector<Touch>& touches) const;
  /// Whether the launch has polled memory that the host uses too.
  [[nodiscard]] bool has_polled_host() const;

 private:
  std::vector<std::pair<Buffer*, std::uint64_t>> marked_;  ///< With their layers.
};

}  // namespace kernscope::core::emulator
