#pragma once

#include "emulator/runtime/state/group.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core::emulator {

/// Is told what a group does while it runs a kernel that was compiled for stepping.
class GroupObserver : Immovable {
 public:
  virtual ~GroupObserver() = default;

  /// Before a write that may go to a buffer.
  virtual void keep(const Bytespan& bytes) = 0;
  /// After an access.
  virtual void observe(std::uint32_t item, std::uint32_t site, const Bytespan& bytes, bool wrote) = 0;
  /// Around a recursive call, which is given by its index in the SteppingLayout.
  virtual void descend(std::uint32_t item, std::uint32_t call) = 0;
  virtual void ascend(std::uint32_t item) = 0;
};

}  // namespace kernscope::core::emulator
