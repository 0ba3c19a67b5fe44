#include <fmt/format.h>

#include <algorithm>

#include "emulator/runtime/memory/device_heap.hpp"
#include "emulator/runtime/races/race_detector.hpp"
#include "emulator/runtime/races/race_prefilter.hpp"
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
  const Buffer* block = launch.heap->allocate(size, [&](Buffer& fresh) {
    if (const std::uint8_t junk = launch.layout.never_written_byte)
      std::ranges::fill(fresh.data.bytes(), std::byte{junk});
    if (launch.layout.uninit) fresh.expose_definedness(true);
    if (launch.prefilter != nullptr) launch.prefilter->watch_new_block(fresh);
  });
  if (block == nullptr) return kNullAddress;
  if (launch.detector != nullptr) launch.detector->watch(*block);
  return block->object.address;
}

void calls::deallocate(GroupState* state, std::uint32_t item, std::uint32_t site, DeviceAddress address) {
  Group& group = *state->group;
  const LaunchState& launch = group.launch();
  const Buffer* block = launch.heap->find(address);
  if (block != nullptr && launch.detector != nullptr) launch.detector->forget(*block);
  if (block != nullptr && block->marks && launch.on_free) launch.on_free(*block, site);
  // Whether an unordered use comes before it or after would otherwise depend on our threads' timing.
  if (block != nullptr && launch.prefilter != nullptr)
    launch.prefilter->touch(group, {item, site, AccessKind::Write, {&block->object, 0, block->object.size}});
  if ((block == nullptr || !launch.heap->deallocate(*block)) && address != kNullAddress) {
    launch.suspect_race();
    group.report(FindingKind::InvalidPointer, site, item, [&] {
      const Object& object = launch.find_object(address);
      Description description = describe_bad_free(launch, address);
      description.sub_kind = SubKind::BadFree;
      description.access =
          access_to(object, AccessKind::Write, static_cast<std::int64_t>(address - object.address), 0);
      return description;
    });
  }
  if (group.observer == nullptr) launch.heap->check_in(group);
}

}  // namespace kernscope::core::emulator
