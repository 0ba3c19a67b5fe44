#include <fmt/format.h>

#include <algorithm>

#include "emulator/runtime/memory/device_heap.hpp"
#include "emulator/runtime/races/race_detector.hpp"
#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {
namespace {

Description describe_bad_free(const LaunchState& launch, DeviceAddress address) {
  if (launch.memory.was_released(address)) return {"frees a block that was already freed"};
  const Object& object = launch.find_object(address);
  if (DeviceHeap::is_block(object)) {
    return {fmt::format("frees an address {} bytes from the start of its block",
                        static_cast<std::int64_t>(address - object.address))};
  }
  if (object.declaration == nullptr)
    return {fmt::format("frees address {:#x}, which did not come from malloc", word_of(address))};
  return {fmt::format("frees '{}', which did not come from malloc", object.declaration->name)};
}

}  // namespace

DeviceAddress calls::allocate(GroupState* state, std::uint32_t /*item*/, std::uint32_t /*site*/,
                              std::uint64_t size) {
  const LaunchState& launch = state->group->launch();
  Buffer* block = launch.heap->allocate(size);
  if (block == nullptr) return kNullAddress;
  if (const std::uint8_t junk = launch.layout.never_written_byte)
    std::ranges::fill(block->data.bytes(), std::byte{junk});
  if (launch.layout.uninit) block->expose_definedness(true);
  if (launch.detector != nullptr) launch.detector->watch(*block);
  return block->object.address;
}

void calls::deallocate(GroupState* state, std::uint32_t item, std::uint32_t site, DeviceAddress address) {
  Group& group = *state->group;
  const LaunchState& launch = group.launch();
  if (const Buffer* block = launch.heap->find(address)) {
    if (launch.detector != nullptr) launch.detector->forget(*block);
    launch.heap->deallocate(*block);
  } else if (address != kNullAddress) {
    group.report(FindingKind::InvalidPointer, site, item, [&] {
      const Object& object = launch.find_object(address);
      Description description = describe_bad_free(launch, address);
      description.sub_kind = SubKind::BadFree;
      description.access =
          access_to(object, AccessKind::Write, static_cast<std::int64_t>(address - object.address), 0);
      return description;
    });
  }
}

}  // namespace kernscope::core::emulator
