#pragma once

// Runs a launch so that its races are found, at little more than the cost of one parallel run:
//
// 1. It runs under the pre-filter. Without a suspicion, that is all.
// 2. Memory that a closer watch may clear gets one, as does any whose tally has failed, now and in the
// kernel's later launches, and step 1
//    starts again. So it does, on one thread, if groups race with each other, since the results would
//    depend on timing.
// 3. The pre-filter has given the first group that is suspect at each site. Only those groups run again,
//    under the exact detector and on the old contents, which is how a GPU could have begun. If that names
//    a race at every such site, the results of step 1 stand.
// 4. Otherwise the exact detector runs the whole launch. So it does at once if that is small, or if its
//    groups cannot run without each other, or if it waits for the host or for another launch.
//
// Accesses whose races are silenced are left out of step 1. The first launch still looks for a race to list.

#include "emulator/launch/launch_run.hpp"
#include "emulator/runtime/races/race_prefilter.hpp"

namespace kernscope::core::emulator {

class RaceSearch {
 public:
  /// `wanted` asks for the pre-filter.
  RaceSearch(LaunchRun& launch, Specialisation wanted, RacePrefilter& prefilter, ThreadPool& pool,
             ThreadPool& one_thread);

  Outcome run();
  /// The build whose run gave the results.
  [[nodiscard]] const CompiledKernel& kernel() const { return *kernel_; }

 private:
  using Suspects = std::vector<Suspicions::Suspect>;

  struct Exact {
    bool is_trial = false;  ///< It leaves no trace in memory, and gives only races.
    std::span<const std::uint64_t> sample;
    bool is_reversed = false;
    bool is_brief = false;  ///< With a time limit of its own, for a launch that is paused or was stopped.
  };

  [[nodiscard]] bool has_at_most(std::uint64_t items) const;
  [[nodiscard]] bool can_sample() const;
  [[nodiscard]] bool is_cancelled() const;
  [[nodiscard]] bool suspects_race() const;
  [[nodiscard]] bool is_silenced(const Finding& race) const;
  [[nodiscard]] std::set<SourceLocation> silenced_places() const;

  /// Returns nothing, having undone its writes, if only the exact detector can say more.
  std::optional<Outcome> screen();
  /// Returns whether any memory will be watched more closely from now on.
  bool watch_closer(std::span<const UsedBuffer> buffers);
  [[nodiscard]] Watch watch_of(const Buffer& buffer) const;
  void give_up_tally();
  void undo();
  /// The launch's own, with the races among the suspects so far.
  Interlude interlude();

  [[nodiscard]] std::vector<std::uint64_t> sample_for(const Suspects& suspects, bool lists_silenced) const;
  /// Adds the sample's races to the outcome. If some suspect stays unexplained, undoes all and returns false.
  bool name_races(const Suspects& suspects, std::span<const std::uint64_t> sample, Outcome& outcome);
  [[nodiscard]] bool explains(const Finding& race, const Suspicions::Suspect& suspect) const;
  Outcome detect(const Exact& how);
  Outcome detect_in_both_orders();

  LaunchRun& launch_;
  Specialisation wanted_;
  Specialisation screening_;  ///< What the pre-filter's build is for by now.
  RacePrefilter& prefilter_;
  ThreadPool& pool_;
  ThreadPool& one_thread_;
  RaceMemory& memory_;
  const CompiledKernel* kernel_;
  GroupRange groups_;
};

}  // namespace kernscope::core::emulator
