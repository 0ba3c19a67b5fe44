#pragma once

#include <cstdint>

// Operands of barriers, fences and atomics. The numbers are OpenCL C's, so its front end passes them through.
namespace kernscope::core::emulator {

inline constexpr std::uint32_t kFenceLocal = 1;
inline constexpr std::uint32_t kFenceGlobal = 2;

enum class Order : std::uint8_t { Relaxed = 0, Acquire = 2, Release = 3, AcquireRelease = 4, Sequential = 5 };
enum class Scope : std::uint8_t { WorkItem = 0, Group = 1, Device = 2, System = 3 };

constexpr bool acquires(Order order) { return order != Order::Relaxed && order != Order::Release; }
constexpr bool releases(Order order) { return order >= Order::Release; }
constexpr bool reaches_device(Scope scope) { return scope == Scope::Device || scope == Scope::System; }

}  // namespace kernscope::core::emulator
