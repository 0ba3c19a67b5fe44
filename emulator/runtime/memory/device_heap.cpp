#include "emulator/runtime/memory/device_heap.hpp"

#include <utility>

namespace kernscope::core::emulator {
namespace {

std::uint64_t footprint(std::uint64_t size) { return round_up(std::max<std::uint64_t>(size, 1), 16); }

}  // namespace

const Object& DeviceHeap::any_block() {
  static const Declaration declaration{.name = "(heap block)"};
  static const Object object{.declaration = &declaration};
  return object;
}

Buffer* DeviceHeap::allocate(std::uint64_t size, const std::function<void(Buffer&)>& prepare) {
  if (size > size_) return nullptr;
  std::unique_ptr<Buffer> block = DeviceMemory::make_buffer(*any_block().declaration, size, Space::Global);
  block->is_on_heap = true;
  if (prepare) prepare(*block);
  const std::scoped_lock lock(mutex_);
  if (used_ + footprint(size) > size_) return nullptr;
  const std::shared_ptr<Buffer> placed = memory_.place(std::move(block));
  used_ += footprint(size);
  blocks_[placed->object.address] = {placed, journal_};
  return placed.get();
}

Buffer* DeviceHeap::find(DeviceAddress address) const {
  Buffer* buffer = memory_.find(address);
  return buffer != nullptr && buffer->is_on_heap && buffer->object.address == address ? buffer : nullptr;
}

bool DeviceHeap::deallocate(const Buffer& block) {
  const std::scoped_lock lock(mutex_);
  auto entry = blocks_.extract(block.object.address);
  if (!entry) return false;
  used_ -= footprint(block.object.size);
  memory_.set_findable(*entry.mapped().buffer, false);
  if (keeps_journal_ && entry.mapped().journal != journal_) {
    older_freed_.push_back(std::move(entry.mapped()));
  } else {
    freed_.push_back(std::move(entry.mapped().buffer));
    ++frees_;
  }
  drop_unreachable();
  return true;
}

void DeviceHeap::clear() {
  blocks_.clear();
  used_ = 0;
}

void DeviceHeap::drop_unreachable() {
  std::uint64_t passed = frees_;
  for (const auto& [group, frees] : running_) passed = std::min(passed, frees);
  while (frees_ - freed_.size() < passed) freed_.pop_front();
}

void DeviceHeap::check_in(const Group& group) {
  const std::scoped_lock lock(mutex_);
  running_[&group] = frees_;
}

void DeviceHeap::check_out(const Group& group) {
  const std::scoped_lock lock(mutex_);
  running_.erase(&group);
  drop_unreachable();
}

void DeviceHeap::begin_journal() {
  ++journal_;
  keeps_journal_ = true;
  ids_at_journal_ = memory_.ids_used();
}

void DeviceHeap::undo() {
  if (memory_.ids_used() != ids_at_journal_ || ids_at_journal_ + kFirstBufferId >= kObjectIds) {
    std::erase_if(blocks_, [&](const auto& entry) {
      used_ -= entry.second.journal == journal_ ? footprint(entry.second.buffer->object.size) : 0;
      return entry.second.journal == journal_;
    });
    memory_.set_ids_used(ids_at_journal_);
  }
  for (Block& block : std::exchange(older_freed_, {})) {
    used_ += footprint(block.buffer->object.size);
    memory_.set_findable(*block.buffer, true);
    const DeviceAddress address = block.buffer->object.address;
    blocks_[address] = std::move(block);
  }
  keeps_journal_ = false;
}

void DeviceHeap::end_journal() {
  older_freed_.clear();
  keeps_journal_ = false;
}

}  // namespace kernscope::core::emulator
