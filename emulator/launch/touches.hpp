#pragma once

#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "emulator/runtime/memory/device_memory.hpp"
#include "model/types/offset_set.hpp"

namespace kernscope::core::emulator {

/// There may be very many heap blocks, so they count as one buffer, whose offsets are their addresses.
inline constexpr DeviceAddress kWholeHeap = kNullAddress;

/// The bytes of one buffer that one line of a kernel has touched in one way.
struct Touch {
  DeviceAddress buffer{};
  TouchSite site;
  TouchRole role = TouchRole::Plain;
  OffsetSet bytes;
  bool is_exact = true;  ///< Otherwise the launch left no marks, and these are all that it may have touched.
};

/// What a launch has done that other commands, or the host, could race with.
struct Touches {
  std::vector<Touch> list;
  bool is_all_marked = false;
  bool has_fences = false;
  bool waits_for_launch = false;
};

/// Whether a launch has watched bytes that it neither has written nor seems about to, or that the host may
/// write.
bool awaits_others(std::span<const Touch> touches, const DeviceMemory& memory);

/// Gives a launch's buffers their marks, and reads them.
class TouchReader {
 public:
  void provide(Buffer& buffer, const Usage& usage, const KernelLayout& layout);
  /// It counts as a write of the whole block. Any thread may call it.
  void add_free(const Buffer& block, const SourceLocation& where);
  /// Adds those since the last call to the touches from earlier ones.
  void read(const KernelLayout& layout, std::vector<Touch>& touches);

 private:
  struct Marked {
    /// Gives the layer's number, the site's index there, and its bytes.
    template <class Visitor>
    void take(const Visitor& visit) const;

    DeviceAddress address{};
    bool is_on_heap = false;
    std::shared_ptr<TouchMarks> marks;
    std::uint64_t layers = 0;
  };

  std::vector<Marked> marked_;
  std::mutex mutex_;
  std::map<SourceLocation, std::map<DeviceAddress, std::uint64_t>> freed_;  ///< With their sizes.
};

}  // namespace kernscope::core::emulator
