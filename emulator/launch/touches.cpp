#include "emulator/launch/touches.hpp"

#include <algorithm>
#include <bit>

namespace kernscope::core::emulator {

template <class Visitor>
void TouchReader::Marked::take(const Visitor& visit) const {
  for (std::uint64_t rest = layers; rest != 0; rest &= rest - 1) {
    const unsigned layer = std::countr_zero(rest);
    std::vector<OffsetSet> by_site = marks->take(layer);
    for (std::size_t index = 0; index < by_site.size(); ++index) {
      if (!by_site[index].empty()) visit(layer, index, std::move(by_site[index]));
    }
  }
}

void TouchReader::provide(Buffer& buffer, const Usage& usage, const KernelLayout& layout) {
  const std::uint64_t layers = usage.layers | layout.wild_usage.layers;
  if (layers == 0) return;
  if (!buffer.marks) buffer.marks = std::make_shared<TouchMarks>(buffer.data.size());
  buffer.object.marks = buffer.marks->provide(layers);
  marked_.push_back({buffer.object.address, buffer.is_on_heap, buffer.marks, layers});
}

void TouchReader::add_free(const Buffer& block, const SourceLocation& where) {
  const std::scoped_lock lock(mutex_);
  freed_[where][block.object.address] = block.object.size;
}

void TouchReader::read(const KernelLayout& layout, std::vector<Touch>& touches) {
  const auto earlier = static_cast<std::ptrdiff_t>(touches.size());
  const auto add = [&](Touch touch) {
    const auto same = std::find_if(touches.begin(), touches.begin() + earlier, [&](const Touch& other) {
      return other.buffer == touch.buffer && other.site == touch.site && other.role == touch.role;
    });
    if (same != touches.begin() + earlier) {
      same->bytes = same->bytes | touch.bytes;
    } else {
      touches.push_back(std::move(touch));
    }
  };
  const auto add_marked = [&](DeviceAddress buffer, unsigned layer, std::size_t index, OffsetSet bytes) {
    add({buffer, layout.touches.sites.at(layer).at(index), TouchLayer::numbered(layer).role,
         std::move(bytes)});
  };
  std::ranges::sort(marked_, {}, &Marked::address);
  std::map<std::pair<unsigned, std::size_t>, OffsetSet> on_heap;
  for (const Marked& marked : marked_) {
    marked.take([&](unsigned layer, std::size_t index, OffsetSet bytes) {
      if (marked.is_on_heap) {
        on_heap[{layer, index}].append(bytes, word_of(marked.address));
      } else {
        add_marked(marked.address, layer, index, std::move(bytes));
      }
    });
  }
  for (auto& [site, bytes] : on_heap) add_marked(kWholeHeap, site.first, site.second, std::move(bytes));
  const std::scoped_lock lock(mutex_);
  for (const auto& [where, blocks] : std::exchange(freed_, {})) {
    OffsetSet bytes;
    for (const auto& [address, size] : blocks) bytes.append(word_of(address), size);
    if (!bytes.empty()) add({kWholeHeap, {where, AccessKind::Write}, TouchRole::Plain, std::move(bytes)});
  }
}

bool awaits_others(std::span<const Touch> touches, const DeviceMemory& memory) {
  return std::ranges::any_of(touches, [&](const Touch& read) {
    if (read.role != TouchRole::Volatile || writes(read.site.kind)) return false;
    const auto writes_there = [&](const Touch& other) {
      return other.buffer == read.buffer && writes(other.site.kind) && other.bytes.meets(read.bytes);
    };
    return (read.site.polls && read.buffer != kWholeHeap && memory.find(read.buffer)->is_on_host) ||
           (!read.site.is_also_written && std::ranges::none_of(touches, writes_there));
  });
}

}  // namespace kernscope::core::emulator
