#pragma once

#include <string>
#include <string_view>

namespace kernscope::core::emulator::ptx {

/// A probe for `tile` is a local pointer to it, with this before its name.
inline constexpr std::string_view kProbePrefix = "kernscope_probe_";

/// NVRTC's DWARF leaves out the __shared__ variables that a function declares. This adds a probe after each,
/// on the same line, whose type it does describe.
std::string with_type_probes(std::string_view source);

/// NVRTC's DWARF loses track of a bool in a register. This takes the address of each local `bool` and `auto`
/// variable, which keeps it in memory.
std::string with_bools_in_memory(std::string_view source);

}  // namespace kernscope::core::emulator::ptx
