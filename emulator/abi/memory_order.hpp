#pragma once

#include <cstdint>

// Operands of barriers, fences and atomics. The numbers are OpenCL C's, so its front end passes them through.
namespace kernscope::core::emulator {

inline constexpr std::uint32_t kFenceLocal = 1;
inline constexpr std::uint32_t kFenceGlobal = 2;
inline constexpr std::uint32_t kFenceImage = 4;

/// What a fence flag names. Each has an order of its own, and its flag is the bit with its number.
enum class Domain : std::uint8_t { Local, Global, Image };
inline constexpr unsigned kDomains = 3;

enum class Order : std::uint8_t { Relaxed = 0, Acquire = 2, Release = 3, AcquireRelease = 4, Sequential = 5 };
enum class Scope : std::uint8_t { WorkItem = 0, Group = 1, Device = 2, System = 3, SubGroup = 4 };

constexpr bool acquires(Order order) { return order != Order::Relaxed && order != Order::Release; }
constexpr bool releases(Order order) { return order >= Order::Release; }
constexpr bool reaches_device(Scope scope) { return scope == Scope::Device || scope == Scope::System; }

/// The scopes that a launch can tell apart, narrowest first.
enum class Extent : std::uint8_t { WorkItem, SubGroup, Group, Device };

constexpr Extent extent_of(Scope scope) {
  if (reaches_device(scope)) return Extent::Device;
  if (scope == Scope::Group) return Extent::Group;
  return scope == Scope::SubGroup ? Extent::SubGroup : Extent::WorkItem;
}

}  // namespace kernscope::core::emulator
