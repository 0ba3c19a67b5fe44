#include "emulator/debugger/replay/viewpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "emulator/abi/element_text.hpp"

namespace kernscope::core::emulator::debug {
namespace {

/// Where bytes are on the host. With neither `bits` nor `buffer` they count as written, if they exist.
struct Cells {
  std::byte* data = nullptr;
  std::byte* bits = nullptr;
  Buffer* buffer = nullptr;
  std::byte* edit_flag = nullptr;
};

Cells in_home(const Viewpoint& view, Place place, std::uint64_t size) {
  SteppedGroup& group = view.live_group();
  const SourceVariable& variable = view.engine.source().variables[place.variable];
  const std::uint64_t room = variable.home_size();
  if (place.position > room || size > room - place.position)
    throw InputError(fmt::format("that lies outside '{}'", variable.name));
  const auto offset = group.layout().stepping->homes[place.variable];
  if (!offset) return {};
  std::byte* home = group.homes_of(view.item, view.level) + *offset;
  return {home + place.position, home + SteppingLayout::bits_of(room) + place.position, nullptr,
          home + SteppingLayout::edit_flag_of(room)};
}

Cells in_memory(const Viewpoint& view, DeviceAddress address, std::uint64_t size) {
  const Object* object = view.object_at(address);
  if (object == nullptr && view.engine.memory.was_released(address))
    throw InputError("that memory has been freed");
  if (object == nullptr)
    throw InputError(address == kNullAddress
                         ? "the pointer is null"
                         : fmt::format("there is nothing at address {:#x}", word_of(address)));
  const std::uint64_t offset = view.widened(address) - object->address;
  if (offset > object->size || size > object->size - offset) {
    const Declaration& array = *object->declaration;
    throw InputError(fmt::format("{} lies outside '{}', which has {}",
                                 element_text(array, static_cast<std::int64_t>(offset), size), array.name,
                                 extent_text(array, object->size)));
  }
  if (object->buffer != nullptr) return {object->buffer->data.data() + offset, nullptr, object->buffer};
  std::byte* data = view.live_group().group().host_address(*object, view.item) + offset;
  return {data, object->space == Space::Constant
                    ? nullptr
                    : data - object->host.arena_offset() + object->defined.arena_offset()};
}

Cells locate(const Viewpoint& view, Place place, std::uint64_t size) {
  return place.is_in_memory() ? in_memory(view, place.address(), size) : in_home(view, place, size);
}

}  // namespace

SteppedGroup& Viewpoint::live_group() const {
  if (group == nullptr) throw InputError("no work-item is under way");
  return *group;
}

DeviceAddress Viewpoint::widened(DeviceAddress address) const {
  const bool is_narrow =
      group != nullptr && group->layout().api == Api::Cuda && word_of(address) <= UINT32_MAX;
  return is_narrow ? address + kWindow : address;
}

const Object* Viewpoint::object_at(DeviceAddress address) const {
  if (const Buffer* buffer = engine.memory.find(address)) return &buffer->object;
  if (group == nullptr) return nullptr;
  const Object& object = group->group().launch().find_object(widened(address));
  return object.declaration != nullptr ? &object : nullptr;
}

Written Viewpoint::read(Place place, std::span<std::byte> data, std::byte* bits) const {
  const Cells cells = locate(*this, place, data.size());
  has_read_memory |= place.is_in_memory();
  std::byte all{0xff};
  std::byte any{0};
  for (std::size_t i = 0; i < data.size(); ++i) {
    std::byte written = cells.data != nullptr ? std::byte{0xff} : std::byte{0};
    if (cells.bits != nullptr) written = cells.bits[i];
    if (cells.buffer != nullptr)
      written = cells.buffer->definedness.bits_at(cells.data + i - cells.buffer->data.data());
    data[i] = cells.data != nullptr ? cells.data[i] : std::byte{0};
    if (bits != nullptr) bits[i] = written;
    all &= written;
    any |= written;
  }
  if (all == std::byte{0xff}) return Written::Wholly;
  return any == std::byte{0} ? Written::Never : Written::Partly;
}

void Viewpoint::check_range(Place place, std::uint64_t size) const { locate(*this, place, size); }

void Viewpoint::check_writable(Place place, std::uint64_t size) const {
  if (locate(*this, place, size).data == nullptr)
    throw InputError("the kernel never uses that variable, so it has no storage");
  const Object* object = place.is_in_memory() ? object_at(place.address()) : nullptr;
  if (object != nullptr && object->space == Space::Constant)
    throw InputError(fmt::format("'{}' is in constant memory", object->declaration->name));
}

void Viewpoint::write(Place place, std::span<const std::byte> data) const {
  const Cells cells = locate(*this, place, data.size());
  std::ranges::copy(data, cells.data);
  if (cells.bits != nullptr) std::memset(cells.bits, 0xff, data.size());
  if (cells.buffer != nullptr)
    cells.buffer->definedness.mark_written(cells.data - cells.buffer->data.data(), data.size());
  if (cells.edit_flag != nullptr) *cells.edit_flag = std::byte{1};
}

}  // namespace kernscope::core::emulator::debug
