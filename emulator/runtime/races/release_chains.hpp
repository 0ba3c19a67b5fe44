#pragma once

#include <array>
#include <atomic>
#include <unordered_map>

#include "emulator/abi/address.hpp"
#include "emulator/abi/group_state.hpp"
#include "emulator/runtime/races/spin_lock.hpp"
#include "emulator/runtime/races/vector_clock.hpp"

namespace kernscope::core::emulator {

/// The accesses that a release passes on.
struct Knowledge {
  VectorClock known;
  VectorClock seen;  ///< Released, but on the way here some atomic read of it was not an acquire.

  [[nodiscard]] bool empty() const { return known.empty() && seen.empty(); }
  void join(const Knowledge& other) {
    known.join(other.known);
    seen.join(other.seen);
  }
};

/// What has been released at one atomic location. An update adds to it, and a store starts afresh.
struct Chain {
  Knowledge knowledge;
  std::uint64_t known_edition = 0;
  std::uint64_t seen_edition = 0;
  VectorClock reads_over;  ///< As of its last store.
  /// Under this key, clocks count its atomic writes. Whoever knows them all may reset it with a plain store.
  std::uint64_t key = 0;
  std::uint32_t writes = 0;
};
using Chains = std::unordered_map<DeviceAddress, Chain>;

/// The chains of device scope, which all groups of a launch share.
class ReleaseChains {
 public:
  /// Its mutex is held over an atomic and its chain's change, so that the two happen in one order.
  struct alignas(kObjectAlignment) Stripe {
    SpinLock mutex;
    std::array<Chains, kDomains> chains;
  };

  Stripe& stripe_of(DeviceAddress address) { return stripes_[word_of(address) % stripes_.size()]; }
  std::uint64_t new_key() { return next_key_.fetch_add(1, std::memory_order_relaxed); }

 private:
  std::array<Stripe, 61> stripes_;
  std::atomic<std::uint64_t> next_key_ = std::uint64_t{1} << 63;
};

}  // namespace kernscope::core::emulator
