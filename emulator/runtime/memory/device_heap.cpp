#include "emulator/runtime/memory/device_heap.hpp"

namespace kernscope::core::emulator {
namespace {

std::uint64_t footprint(std::uint64_t size) { return round_up(std::max<std::uint64_t>(size, 1), 16); }

}  // namespace

const Object& DeviceHeap::any_block() {
  static const Declaration declaration{.name = "(heap block)"};
  static const Object object{.declaration = &declaration};
  return object;
}

Buffer* DeviceHeap::allocate(std::uint64_t size) {
  if (size > size_ || used_ + footprint(size) > size_) return nullptr;
  used_ += footprint(size);
  const std::shared_ptr<Buffer> block = memory_.allocate(*any_block().declaration, size, Space::Global);
  block->is_on_heap = true;
  blocks_[block->object.address] = block;
  return block.get();
}

Buffer* DeviceHeap::find(DeviceAddress address) const {
  const auto found = blocks_.find(address);
  return found != blocks_.end() ? found->second.get() : nullptr;
}

void DeviceHeap::deallocate(const Buffer& block) {
  used_ -= footprint(block.object.size);
  const DeviceAddress address = block.object.address;
  blocks_.erase(address);
}

}  // namespace kernscope::core::emulator
