#include "emulator/runtime/state/launch_state.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "emulator/runtime/state/permutation.hpp"

namespace kernscope::core::emulator {
namespace {

Object own_object(DeviceAddress address, Space space, std::uint64_t size, Storage host,
                  std::uint64_t defined_offset) {
  return {.address = address,
          .host = host,
          .defined = Storage(defined_offset),
          .size = size,
          .readable = size,
          .writable = size,
          .space = space};
}

void write_argument(const Argument& argument, const LaunchState::BufferFinder& buffer_of, std::byte* slot) {
  if (const auto* buffer = std::get_if<BufferArgument>(&argument)) {
    std::memcpy(slot, &buffer->offset, sizeof buffer->offset);
    if (buffer->image) std::memcpy(slot + kExtentOffset, buffer->image->extent.data(), sizeof(Size3));
  }
  const auto* value = std::get_if<ValueArgument>(&argument);
  if (value == nullptr) return;
  std::ranges::copy(value->bytes, slot);
  for (const auto& [at, target] : value->pointers) {
    const DeviceAddress address =
        (target.buffer ? buffer_of(*target.buffer).object.address : kNullAddress) + target.offset;
    std::memcpy(slot + at, &address, sizeof address);
  }
}

}  // namespace

LaunchState::LaunchState(const CompiledKernel& kernel, const Launch& launch, const BufferFinder& buffer_of,
                         std::span<const std::shared_ptr<Buffer>> variables, const DeviceMemory& memory,
                         RunControl& control)
    : kernel(kernel),
      layout(kernel.layout),
      memory(memory),
      control(control),
      kernel_name(launch.kernel),
      geometry(launch.geometry),
      local_size(launch.geometry.local.value_or(Size3{1, 1, 1})),
      group_size(static_cast<std::uint32_t>(volume(local_size))),
      shared_bytes(launch.shared_bytes),
      local_bytes(layout.local_bytes),
      objects(layout.objects.size()),
      arguments(layout.argument_bytes),
      block_runs(layout.block_operations.size()) {
  invariant(launch.geometry.local && launch.arguments.size() == layout.argument_offsets.size(),
            "a launch has been checked before it is laid out");
  std::ranges::transform(geometry.global, local_size, num_groups.begin(), std::divides());
  groups = {0, volume(num_groups)};
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    write_argument(launch.arguments[i], buffer_of, arguments.data() + layout.argument_offsets[i]);
  }
  const auto add_local = [&](std::size_t index, std::uint64_t size) {
    objects[index] = own_object(own_address(layout, index), Space::Local, size, Storage(local_bytes),
                                local_bytes + aligned_size(size));
    local_bytes += (layout.uninit ? 2 : 1) * aligned_size(size);
  };
  for (std::size_t i = 1; i < objects.size(); ++i) {
    const ObjectInfo& info = layout.objects[i];
    const Argument* argument = info.parameter ? &launch.arguments[*info.parameter] : nullptr;
    if (info.variable) {
      objects[i] = variables[*info.variable]->object;
    } else if (info.is_dynamic_shared) {
      add_local(i, shared_bytes);
    } else if (argument == nullptr) {
      const Storage host = info.argument_offset ? Storage(arguments.data() + *info.argument_offset)
                                                : Storage(info.arena_offset.value_or(0));
      objects[i] = own_object(own_address(layout, i), info.space, info.size, host, info.defined_offset);
    } else if (const auto* local = std::get_if<LocalArgument>(argument)) {
      add_local(i, local->bytes);
    } else if (const auto& buffer = std::get<BufferArgument>(*argument).buffer) {
      objects[i] = buffer_of(*buffer).object;
      objects[i].space = info.space;
      objects[i].is_image = info.is_image;
    }
    if (info.space == Space::Constant) objects[i].writable = 0;
    if (!info.is_named_by_buffer || objects[i].buffer == nullptr) objects[i].declaration = &info.declaration;
    if (info.declaration.name == kReservedSharedName) reserved_shared = &objects[i];
  }
}

std::uint64_t LaunchState::reordered(std::uint64_t turn, std::uint64_t count,
                                     std::initializer_list<std::uint64_t> salt) const {
  if (!seed) return is_reversed ? count - 1 - turn : turn;
  return Shuffle(std::accumulate(salt.begin(), salt.end(), *seed, split_mix), count)[turn];
}

std::vector<OperationCount> LaunchState::operation_counts() const {
  std::vector<OperationCount> totals;
  for (std::size_t block = 0; block < block_runs.size(); ++block) {
    const std::uint64_t runs = block_runs[block];
    if (runs == 0) continue;
    for (const OperationCount& once : layout.block_operations[block])
      add_counts(totals, {{once.where, once.operation, once.count * runs, once.bytes * runs}});
  }
  return totals;
}

const Object& LaunchState::find_object(DeviceAddress address) const {
  if (Buffer* buffer = memory.find(address)) {
    if (late_buffers) late_buffers->meet(*buffer);
    return buffer->object;
  }
  const std::uint64_t id = object_id_in(address);
  // An object on the stack never has its address taken, so only a forged pointer could name it.
  const bool exists =
      id < objects.size() && (layout.objects[id].arena_offset || layout.objects[id].argument_offset ||
                              objects[id].space == Space::Local);
  return objects[exists ? id : 0];
}

}  // namespace kernscope::core::emulator
