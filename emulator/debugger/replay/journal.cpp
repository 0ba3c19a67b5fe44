#include "emulator/debugger/replay/journal.hpp"

#include <cstring>

namespace kernscope::core::emulator::debug {

void Journal::clear() {
  blocks_.clear();
  kept_.clear();
  latest_ = 0;
}

void Journal::keep(const Bytespan& bytes) {
  Buffer* buffer = bytes.object->buffer;
  if (buffer == nullptr || buffer->is_on_heap || bytes.size == 0) return;
  for (std::uint64_t offset = bytes.offset / kBlock * kBlock; offset < bytes.offset + bytes.size;
       offset += kBlock) {
    const std::uint64_t address = buffer->object.address + offset;
    if (std::exchange(latest_, address) == address || !kept_.insert(address).second) continue;
    Block& block = blocks_.emplace_back(Block{buffer, offset});
    std::memcpy(block.data.data(), buffer->data.data() + offset, block.size());
    if (buffer->defined_bits != nullptr)
      std::memcpy(block.bits.data(), buffer->defined_bits + offset, block.size());
  }
}

void Journal::undo() const {
  for (const Block& block : blocks_) {
    const Buffer& buffer = *block.buffer;
    std::memcpy(buffer.data.data() + block.offset, block.data.data(), block.size());
    if (buffer.defined_bits != nullptr)
      std::memcpy(buffer.defined_bits + block.offset, block.bits.data(), block.size());
  }
}

}  // namespace kernscope::core::emulator::debug
