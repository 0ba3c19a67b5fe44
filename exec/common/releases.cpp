#include "exec/common/releases.hpp"

#include <boost/container_hash/hash.hpp>

#include "exec/common/callbacks.hpp"
#include "exec/common/host_area.hpp"
#include "exec/common/host_watch.hpp"
#include "exec/common/waiting_launches.hpp"

namespace kernscope::core::exec {
namespace {

/// They are compared after each step.
constexpr std::size_t kMostFlagRanges = 8;

constexpr double kSecondsWithoutTurns = 2;
constexpr double kSecondsWithoutSignal = 0.25;

/// In static memory, like the watch.
struct Releases {
  [[nodiscard]] std::size_t hash() const {
    std::size_t sum = 0;
    for (const std::span<const char> range : flags) boost::hash_range(sum, range.begin(), range.end());
    return sum;
  }

  std::array<std::span<const char>, kMostFlagRanges> flags;
  std::size_t old_hash = 0;
  bool has_due_callback = false;
};

constinit Releases expected;
constinit std::atomic<double> patience = 0;
constinit int threads_giving_way = 0;

}  // namespace

void give_way() {
  ++threads_giving_way;
  do {
    if (!is_idle()) give_way_to_callbacks();
  } while (run_prompted_launches());
  --threads_giving_way;
}

void run_unprompted(const std::function<void()>& work) {
  const std::uint64_t before = HostAreas::get().additions;
  work();
  if (HostAreas::get().additions != before && threads_giving_way == 0 && !is_host_paused())
    note_lapse("a polling kernel or a host function let it go at a moment that was not seen");
}

bool expect_release(std::vector<WatchedPages>& pages) {
  expected = {.has_due_callback = !is_idle() && has_due_callbacks()};
  // The host may be waiting for such a launch's next signal, for which that needs its turns.
  bool is_in_sight = std::ranges::none_of(launches_aside(), [](const CommandPtr& launch) {
    return launch->may_signal_host && launch->has_signalled;
  });
  OffsetSet flags;
  for (const CommandPtr& command : launches_aside()) flags = flags | command->hosts_flags;
  std::size_t count = 0;
  flags.for_each_range([&](std::uint64_t address, std::uint64_t size) {
    const std::uint64_t first = address / page_size();
    const std::uint64_t last = (address + size - 1) / page_size();
    is_in_sight = is_in_sight && count < kMostFlagRanges && size <= page_size() && is_writable_page(first) &&
                  is_writable_page(last);
    if (!is_in_sight) return false;
    expected.flags.at(count++) = {std::bit_cast<const char*>(address), size};
    pages.push_back({first, last - first + 1, Protection::ReadOnly});
    return true;
  });
  const bool may_signal = std::ranges::any_of(launches_aside(), &Command::may_signal_host);
  patience = may_signal ? kSecondsWithoutSignal : kSecondsWithoutTurns;
  if (!is_in_sight) patience = 0;
  expected.old_hash = expected.hash();
  return count != 0 || expected.has_due_callback;
}

double seconds_to_defer_turns() { return is_watching_pages() || is_host_paused() ? patience.load() : 0; }
bool has_set_flag() { return expected.hash() != expected.old_hash; }
bool may_wake_callback() { return expected.has_due_callback; }

}  // namespace kernscope::core::exec
