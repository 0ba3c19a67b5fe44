#pragma once

#include "emulator/debugger/replay/engine.hpp"
#include "emulator/debugger/replay/stepped_group.hpp"

namespace kernscope::core::emulator::debug {

/// Some bytes that an expression names.
struct Place {
  static constexpr std::uint32_t kInMemory = UINT32_MAX;

  static Place at(DeviceAddress address) { return {word_of(address)}; }

  std::uint64_t position = 0;          ///< A device address, or an offset in the variable.
  std::uint32_t variable = kInMemory;  ///< Otherwise the bytes are in this one's home slot.

  [[nodiscard]] bool is_in_memory() const { return variable == kInMemory; }
  [[nodiscard]] DeviceAddress address() const {
    invariant(is_in_memory(), "only a place in memory is asked for its address");
    return DeviceAddress{position};
  }
  [[nodiscard]] Place plus(std::uint64_t offset) const { return {position + offset, variable}; }
};

enum class Written : std::uint8_t { Wholly, Partly, Never };

/// Memory as one work-item sees it; with no group, only the buffers. Bad places are InputErrors.
struct Viewpoint {
  const Engine& engine;
  SteppedGroup* group = nullptr;
  std::uint32_t item = 0;
  std::uint32_t level = 0;
  mutable bool has_read_memory = false;

  /// Null for an address in no object.
  [[nodiscard]] const Object* object_at(DeviceAddress address) const;
  /// The same address, as a generic one. CUDA keeps those of shared memory in 32 bits.
  [[nodiscard]] DeviceAddress widened(DeviceAddress address) const;
  /// Throws unless there is a work-item.
  [[nodiscard]] SteppedGroup& live_group() const;

  /// `bits` gets a set bit for each written one, if it is not null.
  Written read(Place place, std::span<std::byte> data, std::byte* bits = nullptr) const;
  void check_range(Place place, std::uint64_t size) const;
  void check_writable(Place place, std::uint64_t size) const;
  void write(Place place, std::span<const std::byte> data) const;
};

}  // namespace kernscope::core::emulator::debug
