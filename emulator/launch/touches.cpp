#include "emulator/launch/touches.hpp"

#include <algorithm>
#include <bit>

namespace kernscope::core::emulator {

void TouchReader::provide(Buffer& buffer, const Usage& usage, const KernelLayout& layout) {
  const std::uint64_t layers = usage.layers | layout.wild_usage.layers;
  if (layers == 0 || buffer.is_on_heap) return;
  if (!buffer.marks) buffer.marks = std::make_unique<TouchMarks>(buffer.data.size());
  buffer.object.marks = buffer.marks->provide(layers);
  marked_.emplace_back(&buffer, layers);
}

void TouchReader::read(const KernelLayout& layout, std::vector<Touch>& touches) const {
  const auto earlier = static_cast<std::ptrdiff_t>(touches.size());
  for (auto [buffer, layers] : marked_) {
    for (; layers != 0; layers &= layers - 1) {
      const unsigned layer = std::countr_zero(layers);
      std::vector<OffsetSet> by_site = buffer->marks->take(layer);
      for (std::size_t index = 0; index < by_site.size(); ++index) {
        if (by_site[index].empty()) continue;
        Touch touch{buffer->object.address, layout.touches.sites.at(layer).at(index),
                    TouchLayer::numbered(layer).role, std::move(by_site[index])};
        const auto same = std::find_if(touches.begin(), touches.begin() + earlier, [&](const Touch& other) {
          return other.buffer == touch.buffer && other.site == touch.site && other.role == touch.role;
        });
        if (same != touches.begin() + earlier) {
          same->bytes = same->bytes | touch.bytes;
        } else {
          touches.push_back(std::move(touch));
        }
      }
    }
  }
}

bool awaits_others(std::span<const Touch> touches, const DeviceMemory& memory) {
  return std::ranges::any_of(touches, [&](const Touch& read) {
    if (read.role != TouchRole::Volatile || writes(read.site.kind)) return false;
    const auto writes_there = [&](const Touch& other) {
      return other.buffer == read.buffer && writes(other.site.kind) && other.bytes.meets(read.bytes);
    };
    return (read.site.polls && memory.find(read.buffer)->is_on_host) ||
           (!read.site.is_also_written && std::ranges::none_of(touches, writes_there));
  });
}

}  // namespace kernscope::core::emulator
