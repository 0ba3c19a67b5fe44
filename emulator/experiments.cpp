#include "emulator/experiments.hpp"

#include <algorithm>

#include "emulator/launch/machine.hpp"

namespace kernscope::core::emulator {

SavedContents::SavedContents(const Emulator& emulator) : machine_(emulator.machine()) {
  for (const Buffer* buffer : machine_.memory.live_buffers()) {
    const auto bytes = buffer->data.bytes();
    if (buffer->object.writable != 0)
      contents_.emplace_back(buffer->object.address, Bytes(bytes.begin(), bytes.end()));
  }
}

void SavedContents::restore() const {
  for (const auto& [address, bytes] : contents_) {
    if (const Buffer* buffer = machine_.memory.find(address)) std::ranges::copy(bytes, buffer->data.data());
  }
}

WriteTrace& trace_of(const Emulator& emulator, BufferHandle handle) {
  Buffer& buffer = emulator.machine().buffer(handle);
  return buffer.trace ? *buffer.trace
                      : buffer.trace.emplace(WriteTrace{std::vector<bool>(buffer.data.size())});
}

}  // namespace kernscope::core::emulator
