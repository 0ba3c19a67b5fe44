#pragma once

#include "emulator/abi/source_map.hpp"
#include "emulator/debugger/replay/state.hpp"
#include "emulator/launch/launcher.hpp"

namespace kernscope::core::emulator::debug {

/// The parts of an emulator that the debugger works with. The launcher has every check on.
struct Engine {
  DeviceMemory& memory;
  Launcher& launcher;
  Program& program;
  RunControl& control;
  Checks reported;
  std::vector<ReadyLaunch> launches;

  [[nodiscard]] Buffer& buffer_of(BufferHandle handle) const { return launches.front().buffer_of(handle); }
  [[nodiscard]] const SourceMap& source() const { return *program.ir().source_map; }
};

}  // namespace kernscope::core::emulator::debug
