#pragma once

#include "emulator/debugger/replay/engine.hpp"
#include "emulator/debugger/replay/stepped_group.hpp"

namespace kernscope::core::emulator::debug {

/// Some bytes that an expression names.
struct Place {
  static constexpr std::uint32_t kInMemory = UINT32_MAX;

  std::uint64_t address = 0;           ///< A device address, or an offset in the variable.
  std::uint32_t variable = kInMemory;  ///< Otherwise the bytes are in this one's home slot.

  [[nodiscard]] bool is_in_memory() const { return variable == kInMemory; }
  [[nodiscard]] Place plus(std::uint64_t offset) const { return {address + offset, variable}; }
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
  [[nodiscard]] const Object* object_at(std::uint64_t address) const;
  /// The same address, as a generic one. CUDA keeps those of shared memory in 32 bits.
  [[nodiscard]] std::uint64_t widened(std::uint64_t address) const;
  /// Throws unless there is a work-item.
  [[nodiscard]] SteppedGroup& live_group() const;

  /// `bits` gets a set bit for each written one, if it is not null.
  Written read(Place place, std::span<std::byte> data, std::byte* bits = nullptr) const;
  void check_range(Place place, std::uint64_t size) const;
  void check_writable(Place place, std::uint64_t size) const;
  void write(Place place, std::span<const std::byte> data) const;
};

}  // namespace kernscope::core::emulator::debug
