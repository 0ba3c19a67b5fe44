#pragma once

#include <map>

#include "emulator/api/call_stack.hpp"
#include "model/backend.hpp"

namespace kernscope::emulator::api {

/// A launch that a checked program asks for.
struct ProgramLaunch {
  const ProgramSource& source;
  const KernelSignature& kernel;
  Launch launch;
  std::map<BufferHandle, BufferAccess> buffers;
  CallStack caller;
};

}  // namespace kernscope::emulator::api
