#pragma once

#include "model/support/cores.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::exec {

/// Polls for about as long as waking from sleep would take, and returns whether the condition came true. It
/// does not yield, which on a busy machine would cost a whole time slice.
template <class Condition>
bool spin_briefly(const Condition& is_ready) {
  if (is_ready()) return true;
  static const double seconds = available_cores() > 1 ? 25e-6 : 0;
  for (const Stopwatch clock; clock.seconds() < seconds;) {
    if (is_ready()) return true;
  }
  return false;
}

}  // namespace kernscope::core::exec
