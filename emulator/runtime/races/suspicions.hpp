#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace kernscope::core::emulator {

enum class Doubt : std::uint8_t {
  None,
  Idiom,  ///< At worst a warning.
  Race,
};

struct Suspicion {
  Doubt doubt = Doubt::None;
  std::uint64_t partner = 0;  ///< A group that made the other access; any number if that is not known.

  void raise(Doubt other, std::uint64_t group) {
    if (other > doubt) *this = {other, group};
  }
};

/// For each site and Doubt, the lowest group that raised it there by itself, and the lowest with another.
class Suspicions {
 public:
  struct Suspect {
    std::uint32_t site = 0;
    std::uint64_t group = 0;
    Suspicion suspicion;
  };

  explicit Suspicions(std::size_t sites) : firsts_(4 * sites) {}

  /// Returns whether it is now such a lowest.
  bool note(const Suspect& suspect) {
    First& first = firsts_[4 * suspect.site + (suspect.suspicion.doubt == Doubt::Race ? 2 : 0) +
                           (suspect.suspicion.partner != suspect.group ? 1 : 0)];
    if (suspect.group >= first.group.load(std::memory_order_relaxed)) return false;
    const std::scoped_lock lock(mutex_);
    if (suspect.group >= first.group) return false;
    first.group = suspect.group;
    first.suspect = suspect;
    return true;
  }

  [[nodiscard]] std::vector<Suspect> all() const {
    std::vector<Suspect> suspects;
    for (const First& first : firsts_) {
      if (first.group != UINT64_MAX) suspects.push_back(first.suspect);
    }
    return suspects;
  }

 private:
  struct First {
    std::atomic<std::uint64_t> group = UINT64_MAX;
    Suspect suspect;
  };

  std::mutex mutex_;
  std::vector<First> firsts_;
};

}  // namespace kernscope::core::emulator
