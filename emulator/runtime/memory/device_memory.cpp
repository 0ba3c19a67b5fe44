#include "emulator/runtime/memory/device_memory.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernscope::core::emulator {

std::span<std::byte> Buffer::range(std::uint64_t offset, std::uint64_t size) const {
  if (offset > data.size() || size > data.size() - offset) {
    throw InputError(fmt::format("{} bytes at offset {} do not fit in '{}', which has {}", size, offset,
                                 declaration.name, data.size()));
  }
  return data.bytes().subspan(offset, size);
}

void Buffer::restrict_to(BufferAccess access) {
  if (access == BufferAccess::ReadOnly) object.writable = 0;
  if (access == BufferAccess::WriteOnly) object.readable = 0;
}

void Buffer::expose_definedness(bool copied_into) {
  object.defined = Storage(definedness.bits_for_launch(copied_into && object.writable != 0));
}

std::shared_ptr<Buffer> DeviceMemory::allocate(Declaration declaration, std::uint64_t size, Space space) {
  Pages data(size);
  std::size_t index = buffers_.size();
  if (kFirstBufferId + index < kObjectIds) {
    buffers_.push_back(nullptr);
  } else if (released_.empty()) {
    throw BackendError(fmt::format("the emulator cannot hold more than {} buffers", index));
  } else {
    index = released_.front();
    released_.pop_front();
  }
  std::shared_ptr<Buffer> buffer(new Buffer{std::move(declaration), std::move(data), Definedness(size)},
                                 [this, index](Buffer* old) {
                                   if (const auto range = on_host_.upper_bound(old->object.address);
                                       range != on_host_.end() && range->second.buffer == old)
                                     on_host_.erase(range);
                                   buffers_[index] = nullptr;
                                   released_.push_back(index);
                                   delete old;
                                 });
  buffer->object = {.address = address_of_object(kFirstBufferId + index),
                    .host = Storage(buffer->data.data()),
                    .size = size,
                    .readable = size,
                    .writable = space == Space::Constant ? 0 : size,
                    .space = space,
                    .declaration = &buffer->declaration,
                    .buffer = buffer.get()};
  buffers_[index] = buffer.get();
  return buffer;
}

void DeviceMemory::move_to_host(Buffer& buffer, std::byte* memory, std::uint64_t margin) {
  buffer.data = Pages::borrowed({memory, buffer.data.size()});
  buffer.object.host = Storage(memory);
  const auto address = buffer.object.address = DeviceAddress{reinterpret_cast<std::uintptr_t>(memory)};
  on_host_[address + buffer.data.size() + margin] = {address + -margin, &buffer};
}

Buffer* DeviceMemory::find_on_host(DeviceAddress address) const {
  const auto range = on_host_.upper_bound(address);
  return range != on_host_.end() && range->second.start <= address ? range->second.buffer : nullptr;
}

void DeviceMemory::set_ids_used(std::size_t count) {
  buffers_.resize(count);
  while (!released_.empty() && released_.back() >= count) released_.pop_back();
}

std::vector<Buffer*> DeviceMemory::live_buffers() const {
  std::vector<Buffer*> live;
  std::ranges::copy_if(buffers_, std::back_inserter(live),
                       [](const Buffer* buffer) { return buffer != nullptr; });
  return live;
}

std::string buffer_alias(const Object& object) {
  if (object.buffer == nullptr || object.buffer->declaration.name == object.declaration->name) return "";
  return fmt::format(" (buffer '{}')", object.buffer->declaration.name);
}

}  // namespace kernscope::core::emulator
