#pragma once

#include "emulator/launch/launcher.hpp"
#include "model/support/handle_table.hpp"

namespace kernscope::core::emulator {

/// The state behind an Emulator, which its clients' interfaces share.
struct Machine {
  Machine(const BackendOptions& given, Purpose use);

  [[nodiscard]] DeviceLimits limits_for(Api api) const;
  [[nodiscard]] Buffer& buffer(BufferHandle handle) { return *buffers.at(handle); }
  /// Checks the arguments, and chooses a local size. Throws InputError.
  ReadyLaunch make_ready(const Launch& launch);

  const BackendOptions options;
  const Purpose purpose;
  DeviceMemory memory;  // Before the tables, whose buffers tell it when they go.
  Launcher launcher;
  HandleTable<ProgramHandle, Program> programs{"program"};
  HandleTable<BufferHandle, std::shared_ptr<Buffer>> buffers{"buffer"};
};

}  // namespace kernscope::core::emulator
