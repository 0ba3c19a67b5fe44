#pragma once

#include "emulator/abi/group_state.hpp"
#include "emulator/runtime/races/access_history.hpp"

namespace kernscope::core::emulator {

struct Race {
  Record earlier;
  Record later;
  const Object* object;  ///< As the later access names it.
  std::uint64_t offset;  ///< Of the first byte that both touch.
  bool same_value;
};

struct LastBarrier {
  std::uint64_t time = 0;
  std::uint32_t site = 0;
  std::uint32_t flags = 0;
  std::vector<std::uint64_t> all_times;  ///< Of every barrier so far, if the launch keeps its RaceSides.
};

/// Reports the race at its write, with the other access and what is missing between them.
void report_race(Group& group, const Race& race, const LastBarrier& barrier);

}  // namespace kernscope::core::emulator
