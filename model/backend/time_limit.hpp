#pragma once

#include <optional>
#include <thread>

#include "model/backend/backend.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core {

/// Stops a back end's work after some seconds, if any are given, not counting those of the emulator's
/// compiler. When it goes, the control can be used again.
class TimeLimit : Immovable {
 public:
  TimeLimit(RunControl& control, std::optional<double> seconds,
            CancelReason reason = CancelReason::TimeLimit);
  ~TimeLimit();

 private:
  RunControl& control_;
  CancelReason reason_;
  std::jthread timer_;
};

}  // namespace kernscope::core
