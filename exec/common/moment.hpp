#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace kernscope::core::exec {

/// A command's place in a chain: a series of commands of which each follows the one before.
struct Tick {
  std::size_t chain = 0;
  std::uint64_t time = 0;
};

/// A vector clock: the commands that have certainly ended by some point.
class Moment {
 public:
  [[nodiscard]] bool covers(const Tick& tick) const {
    return tick.chain < times_.size() && times_[tick.chain] >= tick.time;
  }

  [[nodiscard]] bool covers(const Moment& other) const {
    for (std::size_t chain = 0; chain < other.times_.size(); ++chain) {
      if (other.times_[chain] != 0 && !covers(Tick{chain, other.times_[chain]})) return false;
    }
    return true;
  }

  void add(const Tick& tick) {
    if (times_.size() <= tick.chain) times_.resize(tick.chain + 1);
    times_[tick.chain] = std::max(times_[tick.chain], tick.time);
  }

  void add(const Moment& other) {
    times_.resize(std::max(times_.size(), other.times_.size()));
    std::ranges::transform(other.times_, times_, times_.begin(), std::ranges::max);
  }

 private:
  std::vector<std::uint64_t> times_;  ///< By chain.
};

}  // namespace kernscope::core::exec
