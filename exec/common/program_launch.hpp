#pragma once

#include <functional>
#include <map>

#include "emulator/host/host_access.hpp"
#include "exec/common/gate.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::exec {

using emulator::Emulator;
using emulator::HostAccess;

/// A launch that a checked program asks for.
struct ProgramLaunch {
  const ProgramSource& source;
  const KernelSignature& kernel;
  Launch launch;
  std::map<BufferHandle, BufferAccess> buffers;
  CallStack caller;
  std::string obstacle;                   ///< Why no launch file could stand for it, if none could.
  std::function<void(Finding&)> explain;  ///< Sees each finding, and may add to it.
  std::string_view note;                  ///< Of its program.
  emulator::LaunchOptions how;
};

}  // namespace kernscope::core::exec
