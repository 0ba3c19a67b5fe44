#pragma once

#include "emulator/emulator.hpp"

namespace kernscope::core::emulator {

// What a diff needs to run one launch in several ways, beside LaunchOptions::experiment.

/// The contents of all writable buffers and variables, to bring back any number of times.
class SavedContents {
 public:
  explicit SavedContents(const Emulator& emulator);

  void restore() const;

 private:
  Machine& machine_;
  std::vector<std::pair<DeviceAddress, Bytes>> contents_;
};

/// What experiments that trace writes will fill in.
WriteTrace& trace_of(const Emulator& emulator, BufferHandle handle);

}  // namespace kernscope::core::emulator
