#include "emulator/debugger/replay/journal.hpp"

#include <cstring>

namespace kernscope::core::emulator::debug {

void Journal::clear() {
  chunks_.clear();
  kept_.clear();
  latest_ = {};
}

void Journal::keep(const Bytespan& bytes) {
  Buffer* buffer = bytes.object->buffer;
  if (buffer == nullptr || buffer->is_on_heap || bytes.size == 0) return;
  for (std::uint64_t offset = bytes.offset / kChunk * kChunk; offset < bytes.offset + bytes.size;
       offset += kChunk) {
    const DeviceAddress address = buffer->object.address + offset;
    if (std::exchange(latest_, address) == address || !kept_.insert(address).second) continue;
    Chunk& chunk = chunks_.emplace_back(Chunk{buffer, offset});
    std::memcpy(chunk.data.data(), buffer->data.data() + offset, chunk.size());
    if (buffer->object.defined.pointer() != nullptr)
      std::memcpy(chunk.bits.data(), buffer->object.defined.pointer() + offset, chunk.size());
  }
}

void Journal::undo() const {
  for (const Chunk& chunk : chunks_) {
    const Buffer& buffer = *chunk.buffer;
    std::memcpy(buffer.data.data() + chunk.offset, chunk.data.data(), chunk.size());
    if (buffer.object.defined.pointer() != nullptr)
      std::memcpy(buffer.object.defined.pointer() + chunk.offset, chunk.bits.data(), chunk.size());
  }
}

}  // namespace kernscope::core::emulator::debug
