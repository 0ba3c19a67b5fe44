#pragma once

#include <algorithm>
#include <map>

#include "exec/common/gate.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::exec {

// The close watch may take about half a second, and after that a few hundredths of the time. No one
// place that submits commands gets all of it, and watches that could only find a write's line get less.
inline constexpr int kCreditForAll = 24000;
inline constexpr int kCreditForPlace = 6000;
inline constexpr int kCreditForResults = 18000;
inline constexpr int kLeastCredit = 300;
inline constexpr double kCreditPerSecond = 1500;

/// In steps.
struct Credit {
  int renewed(int most) {
    if (const double earned = since.seconds() * kCreditPerSecond; earned >= kLeastCredit) {
      spent = static_cast<int>(std::max(spent - earned, 0.0));
      since = {};
    }
    return most - spent;
  }

  int spent = 0;
  Stopwatch since;
};

struct Credits {
  /// Also charges what the last watch has used.
  int& grant(const CallStack& caller, bool is_for_results) {
    all.spent += granted - left;
    if (last != nullptr) last->spent += granted - left;
    last = &by_place[caller];
    granted = std::min(last->renewed(kCreditForPlace),
                       all.renewed(kCreditForAll) - (is_for_results ? 0 : kCreditForResults));
    return left = granted;
  }

  Credit all;
  std::map<CallStack, Credit> by_place;
  Credit* last = nullptr;
  int granted = 0;
  int left = 0;
};

}  // namespace kernscope::core::exec
