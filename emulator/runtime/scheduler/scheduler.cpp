// Threads take groups in order. A group that spins is parked, so that the group it waits for can start, and
// parked groups take turns with new ones. When one ends the oldest goes next, since in a chain it alone can
// move. If no group ends for a while, the threads pause and one of them looks for proof of a deadlock: the
// whole machine coming back to a state that it has been in. Under a program, the host or another launch may
// yet end such a wait, so the launch is then put aside through its StallHandler.

#include "emulator/runtime/scheduler/scheduler.hpp"

#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "emulator/runtime/faults/sync_faults.hpp"
#include "emulator/runtime/sync/group_scheduler.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::emulator {
namespace {

// With kMaxLiveGroups, these bound the memory.
constexpr std::uint64_t kMaxLiveItems = 1 << 19;
constexpr std::uint64_t kMaxLiveBytes = std::uint64_t{2} << 30;

/// Threads claim about this many work-items at a time.
constexpr std::uint64_t kItemsInAClaim = 1 << 14;
constexpr unsigned kProofRounds = 4;
/// Work that ends within these seconds gains nothing from the threads that it would have to wake.
constexpr double kBrief = 100e-6;
constexpr double kFirstInterlude = 0.5;
constexpr double kTurnAmongOthers = 200e-6;
/// By Expected. A poll that has a limit must not use it up before the host can act.
constexpr std::array kFirstStall{0.05, kTurnAmongOthers, 0.0};

std::uint64_t hash_of(std::span<const std::byte> bytes) {
  return llvm::xxh3_64bits({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
}

class Scheduler {
 public:
  Scheduler(const LaunchState& launch, ThreadPool& pool)
      : launch_(launch),
        pool_(pool),
        total_(launch.sample.empty() ? launch.groups.end - launch.groups.first : launch.sample.size()),
        max_live_(max_live_groups(launch)),
        threads_(static_cast<unsigned>(std::min<std::uint64_t>({pool.size(), total_, max_live_}))),
        may_spin_(has_any<at::Spin>(launch.layout.suspensions)) {
    // A group that is claimed but not started could be the one that another waits for.
    if (!may_spin_)
      claim_size_ =
          std::max<std::uint64_t>(std::min(kItemsInAClaim / launch.group_size, total_ / threads_ / 16), 1);
  }

  Outcome run(const Interlude& interlude) {
    launch_.control.groups_done = 0;
    launch_.control.groups_total = total_;
    bool deadlocked = false;
    if (launch_.kernel.ran_briefly) work([this] { return clock_.seconds() < kBrief; });
    double next_interlude = kFirstInterlude;
    const auto is_interlude_due = [&] {
      return interlude && launch_.has_news.load(std::memory_order_relaxed) &&
             clock_.seconds() > next_interlude;
    };
    while (finished_ < total_ && !is_cancelled() && !deadlocked) {
      if (is_interlude_due()) {
        launch_.has_news = false;
        interlude(findings_so_far());
        next_interlude = 2 * clock_.seconds();
      }
      pausing_ = false;
      pool_.run(threads_, [&] { work([&] { return !is_interlude_due(); }); });
      deadlocked = pausing_ && !is_cancelled() && gives_up();
    }
    launch_.kernel.ran_briefly = clock_.seconds() < kBrief;
    return collect(deadlocked);
  }

 private:
  struct Parked {
    GroupScheduler* group;
    std::uint64_t finished;  ///< How many groups had, when its last turn began.
  };

  enum class Resumed : std::uint8_t { None, Waiting, Finished };

  [[nodiscard]] bool is_cancelled() const {
    return launch_.control.cancel.load(std::memory_order_relaxed) != CancelReason::None ||
           launch_.is_race_suspected();
  }

  GroupScheduler& new_group() {
    GroupScheduler& group = groups_.emplace_back(launch_, groups_.size());
    // Otherwise there can be far more groups than threads, and the proof of a deadlock reads the buffers.
    if (threads_ > 1 && !may_spin_) group.counters.separate();
    return group;
  }

  GroupScheduler* idle_group() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return groups_.size() < max_live_ ? &new_group() : nullptr;
    GroupScheduler* group = idle_.back();
    idle_.pop_back();
    return group;
  }

  /// Puts a group in the list that suits it. A cancelled one stays as it stands, for the report.
  void put_down(std::uint64_t turn, const Parked& parked, GroupScheduler::Status status) {
    const std::scoped_lock lock(mutex_);
    if (status == GroupScheduler::Status::Finished) idle_.push_back(parked.group);
    if (status == GroupScheduler::Status::Waiting) parked_[turn] = parked;
  }

  void count_finished(std::uint64_t groups) {
    launch_.control.groups_done.store(finished_ += groups, std::memory_order_relaxed);
  }

  /// Returns whether any group could be started.
  bool start_new_groups(GroupScheduler*& own) {
    if (next_.load(std::memory_order_relaxed) >= total_) return false;
    if (own == nullptr) own = idle_group();
    if (own == nullptr) return false;
    const std::uint64_t first = next_.fetch_add(claim_size_);
    std::uint64_t finished = 0;
    for (std::uint64_t index = first;
         index < std::min(first + claim_size_, total_) && own != nullptr && !is_cancelled(); ++index) {
      const std::uint64_t turn = launch_.reordered(index, total_);
      own->start(launch_.sample.empty() ? launch_.groups.first + turn : launch_.sample[turn]);
      const Parked parked{own, finished_.load(std::memory_order_relaxed)};
      const GroupScheduler::Status status = own->run();
      if (status == GroupScheduler::Status::Finished) {
        ++finished;
      } else {
        put_down(index, parked, status);
        own = nullptr;
      }
    }
    count_finished(finished);
    return true;
  }

  Resumed resume_parked_group(bool prefers_oldest) {
    std::unique_lock lock(mutex_);
    if (parked_.empty()) return Resumed::None;
    const std::uint64_t finished = finished_;
    auto next = parked_.begin();
    if (!prefers_oldest || next->second.finished == finished) {
      if (const auto later = parked_.upper_bound(last_resumed_); later != parked_.end()) next = later;
      last_resumed_ = next->first;
    }
    const auto [turn, group] = std::pair(next->first, next->second.group);
    parked_.erase(next);
    lock.unlock();
    const GroupScheduler::Status status = group->run();
    put_down(turn, {group, finished}, status);
    if (status != GroupScheduler::Status::Finished) return Resumed::Waiting;
    count_finished(1);
    return Resumed::Finished;
  }

  template <class Condition>
  void work(const Condition& may_go_on) {
    GroupScheduler* own = nullptr;
    Stopwatch stalled;
    Resumed resumed = Resumed::None;
    for (std::uint64_t seen = finished_; !is_cancelled() && !pausing_ && may_go_on();) {
      // New groups would only queue up behind those that are now able to end.
      const bool is_draining = resumed == Resumed::Finished;
      const bool started = !is_draining && start_new_groups(own);
      resumed = resume_parked_group(true);
      if (resumed == Resumed::None) {
        if (!started && !is_draining) break;
      } else if (started || std::exchange(seen, finished_) != finished_) {
        stalled = {};
      } else if (stalled.seconds() > stall_limit_) {
        pausing_ = true;
      }
    }
    if (own != nullptr) put_down(0, {own, 0}, GroupScheduler::Status::Finished);
  }

  [[nodiscard]] bool has_reached(const Buffer& buffer) const {
    if (launch_.late_buffers) return launch_.late_buffers->has_met(buffer);
    return launch_.layout.wild_usage.written ||
           std::ranges::count(launch_.objects, &buffer, &Object::buffer) != 0;
  }

  [[nodiscard]] std::uint64_t fingerprint() const {
    std::vector<std::uint64_t> parts;
    for (const Buffer* buffer : launch_.memory.live_buffers()) {
      // The host's memory may be guarded, unless the launch has reached it.
      if (!buffer->is_on_host || has_reached(*buffer)) parts.push_back(hash_of(buffer->data.bytes()));
    }
    for (const auto& [turn, parked] : parked_) parts.push_back(hash_of(parked.group->own_memory()));
    return hash_of(std::as_bytes(std::span(parts)));
  }

  /// On one thread a round is a function of the state, so a state that repeats will repeat for ever.
  bool proves_deadlock() {
    if (parked_.empty() || (next_ < total_ && (!idle_.empty() || groups_.size() < max_live_))) return false;
    const std::size_t waiting = parked_.size();
    std::set<std::uint64_t> states{fingerprint()};
    for (unsigned round = 0; round < kProofRounds; ++round) {
      for (std::size_t i = 0; i < waiting && !is_cancelled(); ++i) resume_parked_group(false);
      if (parked_.size() != waiting || is_cancelled()) return false;
      if (!states.insert(fingerprint()).second) return true;
    }
    return false;
  }

  bool gives_up() {
    stall_limit_ *= 2;
    if (!launch_.others) return proves_deadlock();
    const Others& others = *launch_.others;
    if (!waits_for_others_ && !others.may_be_awaited() && !proves_deadlock()) return false;
    if (launch_.prefilter != nullptr) {
      // What others have seen could not be undone, so it starts again without the pre-filter.
      launch_.suspect_race();
      return false;
    }
    waits_for_others_ = true;
    stall_limit_ = kTurnAmongOthers;
    return others.on_stall(
        [this] { return proves_deadlock() && !stuck_states_.insert(fingerprint()).second; });
  }

  [[nodiscard]] std::vector<Finding> findings_so_far() const {
    std::vector<Finding> findings;
    for (const GroupScheduler& group : groups_) add_findings(findings, group.faults.findings());
    return findings;
  }

  Outcome collect(bool deadlocked) {
    FaultLog faults(launch_);
    std::map<std::uint64_t, std::string> output;
    std::vector<const Group*> unfinished;
    for (GroupScheduler& group : groups_) {
      faults.merge(std::move(group.faults));
      output.merge(group.output);
      group.counters.merge();
      if (group.is_running()) unfinished.push_back(&group);
    }
    Outcome outcome{.findings = faults.findings(),
                    .completed = finished_ == total_,
                    .counts = launch_.operation_counts()};
    for (const auto& [group, text] : output) outcome.output += text;
    if (!outcome.completed)
      outcome.findings.push_back(describe_hang(launch_, unfinished, finished_, deadlocked));
    return outcome;
  }

  const LaunchState& launch_;
  ThreadPool& pool_;
  const std::uint64_t total_;
  const std::uint64_t max_live_;
  const unsigned threads_;
  const bool may_spin_;
  const Stopwatch clock_;
  std::uint64_t claim_size_ = 1;
  const Expected expected_ = launch_.others ? launch_.others->expected : Expected::No;
  bool waits_for_others_ = expected_ != Expected::No;
  /// Seconds without an ended group before a pause.
  double stall_limit_ = kFirstStall.at(static_cast<std::size_t>(expected_));
  std::set<std::uint64_t> stuck_states_;

  std::atomic<std::uint64_t> next_ = 0;
  std::atomic<std::uint64_t> finished_ = 0;
  std::atomic<bool> pausing_ = false;
  std::mutex mutex_;
  std::deque<GroupScheduler> groups_;
  std::vector<GroupScheduler*> idle_;
  std::map<std::uint64_t, Parked> parked_;  ///< In the order in which they started.
  std::uint64_t last_resumed_ = 0;
};

}  // namespace

std::uint64_t max_live_groups(const LaunchState& launch) {
  return std::max<std::uint64_t>(
      std::min({kMaxLiveGroups, kMaxLiveItems / launch.group_size, kMaxLiveBytes / Group::footprint(launch)}),
      2);
}

Outcome run_groups(const LaunchState& launch, ThreadPool& pool, const Interlude& interlude) {
  return Scheduler(launch, pool).run(interlude);
}

}  // namespace kernscope::core::emulator
