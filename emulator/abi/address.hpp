#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "emulator/abi/kernel_layout.hpp"

namespace kernscope::core::emulator {

/// A pointer as a kernel holds it. Only an offset can be added to it, and the host cannot read through it.
enum class DeviceAddress : std::uint64_t {};
inline constexpr DeviceAddress kNullAddress{};
constexpr std::uint64_t word_of(DeviceAddress address) { return static_cast<std::uint64_t>(address); }
constexpr DeviceAddress operator+(DeviceAddress address, std::uint64_t offset) {
  return DeviceAddress{word_of(address) + offset};
}
/// It wraps round, so an address before `start` is further than any size.
constexpr std::uint64_t operator-(DeviceAddress address, DeviceAddress start) {
  return word_of(address) - word_of(start);
}

// A device address:  | object id: 24 bits | 2^39 + offset: 40 bits |
// The bias leaves room on both sides, so a stray pointer is still blamed on the object that it came from.
// Ids below kFirstBufferId are indices into the running kernel's objects.
inline constexpr unsigned kOffsetBits = 40;
inline constexpr std::uint64_t kFirstBufferId = 1 << 20;
inline constexpr std::uint64_t kObjectIds = (std::uint64_t{1} << (64 - kOffsetBits)) - 1;

constexpr DeviceAddress address_of_object(std::uint64_t id) {
  return DeviceAddress{(2 * id + 1) << (kOffsetBits - 1)};
}

// PTX keeps shared addresses in 32 bits, so a CUDA kernel's own objects lie in a window of that size, in the
// range of id 0:  kWindow + | object id: 12 bits | 2^19 + offset: 20 bits |
inline constexpr std::uint64_t kWindow = word_of(address_of_object(0));
inline constexpr unsigned kWindowOffsetBits = 20;

constexpr std::uint64_t object_id_in(DeviceAddress address) {
  const std::uint64_t in_window = word_of(address) - kWindow;
  return in_window <= UINT32_MAX ? in_window >> kWindowOffsetBits : word_of(address) >> kOffsetBits;
}

/// The address of a kernel's local or private object.
inline DeviceAddress own_address(const KernelTables& kernel, std::uint64_t id) {
  const std::uint64_t narrow = (2 * id + 1) << (kWindowOffsetBits - 1);
  const bool fits = narrow <= UINT32_MAX && kernel.objects[id].size >> (kWindowOffsetBits - 1) == 0;
  return kernel.api == Api::Cuda && fits ? DeviceAddress{kWindow + narrow} : address_of_object(id);
}

/// Where the host keeps an object's bytes: at a pointer, or for local and private memory, of which each group
/// or work-item has its own, at an offset in that arena. The object's space says which. Generated code reads
/// the word.
class Storage {
 public:
  Storage() = default;
  explicit Storage(const std::byte* pointer) : word_(reinterpret_cast<std::uintptr_t>(pointer)) {}
  explicit Storage(std::uint64_t arena_offset) : word_(arena_offset) {}

  [[nodiscard]] std::byte* pointer() const { return std::bit_cast<std::byte*>(word_); }
  [[nodiscard]] std::uint64_t arena_offset() const { return word_; }

 private:
  std::uint64_t word_ = 0;
};

}  // namespace kernscope::core::emulator
