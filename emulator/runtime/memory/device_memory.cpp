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

std::unique_ptr<Buffer> DeviceMemory::make_buffer(Declaration declaration, std::uint64_t size, Space space) {
  auto buffer = std::make_unique<Buffer>(std::move(declaration), Pages(size), Definedness(size));
  buffer->object = {.host = Storage(buffer->data.data()),
                    .size = size,
                    .readable = size,
                    .writable = space == Space::Constant ? 0 : size,
                    .space = space,
                    .declaration = &buffer->declaration,
                    .buffer = buffer.get()};
  return buffer;
}

std::shared_ptr<Buffer> DeviceMemory::place(std::unique_ptr<Buffer> buffer) {
  std::size_t index = ids_used_;
  if (kFirstBufferId + index < kObjectIds) {
    set_ids_used(index + 1);
  } else if (released_.empty()) {
    throw BackendError(fmt::format("the emulator cannot hold more than {} buffers", index));
  } else {
    index = released_.front();
    released_.pop_front();
  }
  buffer->object.address = address_of_object(kFirstBufferId + index);
  entry(index) = buffer.get();
  return {buffer.release(), [this, index](Buffer* old) {
            if (const auto range = on_host_.upper_bound(old->object.address);
                range != on_host_.end() && range->second.buffer == old)
              on_host_.erase(range);
            entry(index) = nullptr;
            released_.push_back(index);
            released_bytes_ += old->data.size();
            delete old;
          }};
}

void DeviceMemory::move_to_host(Buffer& buffer, const HostMemory& memory) {
  buffer.data = Pages::borrowed({memory.bytes, buffer.data.size()});
  buffer.is_on_host = true;
  buffer.object.host = Storage(memory.bytes);
  buffer.object.address = memory.address;
  buffer.definedness.share_with_host(buffer.data.bytes(), memory.is_new);
  on_host_[memory.address + buffer.data.size() + memory.margin] = {memory.address + -memory.margin, &buffer};
}

Buffer* DeviceMemory::find_on_host(DeviceAddress address) const {
  const auto range = on_host_.upper_bound(address);
  return range != on_host_.end() && range->second.start <= address ? range->second.buffer : nullptr;
}

void DeviceMemory::set_ids_used(std::size_t count) {
  for (std::size_t page = ids_used_ / kPageIds; page * kPageIds < count; ++page) {
    if (!pages_[page]) pages_[page] = std::make_unique<Page>();
  }
  if (count < ids_used_.exchange(count))
    std::erase_if(released_, [&](std::size_t index) { return index >= count; });
}

std::vector<Buffer*> DeviceMemory::live_buffers() const {
  std::vector<Buffer*> live;
  for (std::size_t index = 0; index < ids_used_; ++index) {
    if (Buffer* buffer = entry(index)) live.push_back(buffer);
  }
  return live;
}

std::string buffer_alias(const Object& object) {
  if (object.buffer == nullptr || object.buffer->declaration.name == object.declaration->name) return "";
  return fmt::format(" (buffer '{}')", object.buffer->declaration.name);
}

}  // namespace kernscope::core::emulator
