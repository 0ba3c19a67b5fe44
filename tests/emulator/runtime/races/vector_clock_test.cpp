#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <map>

#include "emulator/runtime/races/vector_clock.hpp"

namespace kernscope::core::emulator {
namespace {

TEST(VectorClock, IsAMapOfMaximaWhoseCopiesAreIndependent) {
  EXPECT_TRUE(rc::check([] {
    using Times = std::map<std::uint64_t, std::uint32_t>;
    const auto keys =
        *rc::gen::container<std::vector<std::uint64_t>>(12, rc::gen::arbitrary<std::uint64_t>());
    std::vector<std::pair<VectorClock, Times>> clocks(1);
    const auto any_clock = [&] { return clocks[*rc::gen::inRange<std::size_t>(0, clocks.size())]; };
    std::array<std::tuple<VectorClock, Times, std::uint64_t>, 2> growing{};
    for (int step = 0; step < 80; ++step) {
      auto [clock, times] = any_clock();
      const auto [other, other_times] = any_clock();
      RC_ASSERT(clock.covers(other) == std::ranges::all_of(other_times, [&](const auto& entry) {
                  return times[entry.first] >= entry.second;
                }));
      const std::size_t choice = *rc::gen::resize(100, rc::gen::inRange(0, 6));
      if (choice < growing.size()) {
        auto& [grown, grown_times, edition] = growing[choice];
        grown.grow(other, edition);
        for (const auto& [key, time] : other_times) grown_times[key] = std::max(grown_times[key], time);
        std::tie(clock, times) = std::tie(grown, grown_times);
      } else if (choice < 4) {
        clock.join(other);
        for (const auto& [key, time] : other_times) times[key] = std::max(times[key], time);
      } else {
        const std::uint64_t key = *rc::gen::elementOf(keys);
        const std::uint32_t time = *rc::gen::inRange(1U, 9U);
        clock.raise(key, time);
        times[key] = std::max(times[key], time);
      }
      clocks.emplace_back(clock, times);
    }
    for (auto& [clock, times] : clocks) {
      for (const std::uint64_t key : keys) RC_ASSERT(clock.time_of(key) == times[key]);
    }
  }));
}

}  // namespace
}  // namespace kernscope::core::emulator
