#include "emulator/launch/race_search.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>

#include <algorithm>

#include "emulator/runtime/races/race_detector.hpp"
#include "emulator/runtime/races/release_chains.hpp"
#include "emulator/runtime/scheduler/scheduler.hpp"
#include "emulator/runtime/state/terms.hpp"
#include "model/backend/time_limit.hpp"
#include "model/findings/suppressions.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator {
namespace {

/// The exact detector takes such a launch whole, and so counts every race.
constexpr std::uint64_t kSmallLaunch = 1 << 14;
/// In such a launch one order of its atomics may hide a race for good, so that order is always the same.
constexpr std::uint64_t kTinyLaunch = 1 << 10;
/// Slots for a buffer of this size cost less than one more start would.
constexpr std::uint64_t kSmallBuffer = 1 << 16;
constexpr double kBriefSeconds = 1;

}  // namespace

RaceSearch::RaceSearch(LaunchRun& launch, Specialisation wanted, RacePrefilter& prefilter, ThreadPool& pool,
                       ThreadPool& one_thread)
    : launch_(launch),
      wanted_(std::move(wanted)),
      screening_(wanted_),
      prefilter_(prefilter),
      pool_(pool),
      one_thread_(one_thread),
      memory_(launch.ready.program.race_memory(launch.ready.kernel)),
      kernel_(&launch.compile(wanted_)),
      groups_(launch.how.only_groups.value_or(
          GroupRange{0, volume(launch.ready.launch.geometry.global) / volume(launch.ready.local_size())})) {
  launch.prefilter = &prefilter;
}

bool RaceSearch::has_at_most(std::uint64_t items) const {
  return groups_.end - groups_.first <= items / volume(launch_.ready.local_size());
}

bool RaceSearch::can_sample() const {
  const KernelLayout& layout = kernel_->layout;
  return !has_at_most(kSmallLaunch) && !layout.uses_heap && !layout.races.releases && !layout.races.polls;
}

bool RaceSearch::is_cancelled() const { return launch_.options.control->cancel != CancelReason::None; }

bool RaceSearch::is_silenced(const Finding& race) const {
  Suppressions* suppressions = launch_.ready.launch.suppressions;
  return suppressions != nullptr && suppressions->silences(race);
}

std::set<SourceLocation> RaceSearch::silenced_places() const {
  std::set<SourceLocation> places;
  for (const Site& site : kernel_->layout.sites) {
    if (is_silenced(
            {.kind = FindingKind::DataRace, .where = site.where, .kernel = launch_.ready.launch.kernel}))
      places.insert(site.where);
  }
  return places;
}

Watch RaceSearch::watch_of(const Buffer& buffer) const {
  const auto known = memory_.buffers.find(buffer.object.address);
  Watch watch = known != memory_.buffers.end() ? known->second : Watch::Cells;
  bool is_named = false;
  for (const auto& [index, object] : llvm::enumerate(kernel_->layout.objects)) {
    if (launch_.ready.buffer_behind(object) != &buffer) continue;
    if (object.tracking != Tracking::Cells)
      return object.tracking == Tracking::Tally ? Watch::Tally : Watch::Backup;
    is_named = true;
    if (memory_.objects.contains(index)) watch = Watch::Slots;
  }
  // Generated code has the granule of a buffer that it names built in.
  return is_named && watch == Watch::FineCells ? Watch::Slots : watch;
}

bool RaceSearch::watch_closer(std::span<const UsedBuffer> buffers) {
  const std::vector<const RaceShadow*> unclear = prefilter_.unclear_buffers();
  const bool synchronises = kernel_->layout.races.synchronises;
  const auto watch = [&](const Buffer& buffer) {
    memory_.buffers[buffer.object.address] = synchronises ? Watch::Slots : Watch::FineCells;
    memory_.has_slots |= synchronises;
    for (const auto& [index, object] : llvm::enumerate(kernel_->layout.objects)) {
      if (launch_.ready.buffer_behind(object) == &buffer) memory_.objects.insert(index);
    }
  };
  for (const RaceShadow* shadow : unclear) watch(*shadow->buffer);
  for (const auto& [buffer, usage] : buffers) {
    if (!unclear.empty() && usage.plain_read && usage.may_race() && buffer->data.size() <= kSmallBuffer)
      watch(*buffer);
  }
  if (prefilter_.is_local_unclear()) memory_.local = Watch::Slots;
  return !unclear.empty() || prefilter_.is_local_unclear();
}

void RaceSearch::undo() {
  prefilter_.undo();
  launch_.heap.undo();
}

Interlude RaceSearch::interlude() {
  Interlude pass_on = launch_.interlude();
  if (!pass_on) return {};
  return [this, pass_on = std::move(pass_on)](std::vector<Finding> findings) {
    if (const std::vector<std::uint64_t> sample = sample_for(prefilter_.suspects(), false);
        !sample.empty() && can_sample())
      add_findings(findings, detect({.is_trial = true, .sample = sample, .is_brief = true}).findings);
    pass_on(std::move(findings));
  };
}

bool RaceSearch::suspects_race() const {
  return std::ranges::any_of(prefilter_.suspects(),
                             [](const auto& suspect) { return suspect.suspicion.doubt == Doubt::Race; });
}

void RaceSearch::give_up_tally() {
  memory_.may_tally = screening_.may_tally = false;
  kernel_ = &launch_.compile(screening_);
}

std::optional<Outcome> RaceSearch::screen() {
  const std::vector<UsedBuffer> buffers = launch_.used_buffers(kernel_->layout);
  const std::uint64_t groups = groups_.end - groups_.first;
  const std::uint64_t groups_at_once = groups <= kMaxLiveGroups ? groups : 0;
  prefilter_.trim(launch_.memory);
  for (bool is_parallel = pool_.size() > 1;;) {
    const KernelLayout& layout = kernel_->layout;
    // Before the objects are laid out, since it gives them their cells.
    prefilter_.begin(buffers, layout, groups_.end,
                     {[&](const Buffer& buffer) { return watch_of(buffer); }, memory_.local, !can_sample(),
                      is_parallel, groups_at_once, memory_.has_slots});
    const std::unique_ptr<LaunchState> state = launch_.lay_out(*kernel_, *launch_.options.control);
    state->prefilter = &prefilter_;
    state->ordered_domains = prefilter_.ordered_domains();
    std::optional<ReleaseChains> chains;
    if (state->ordered_domains != 0) state->chains = &chains.emplace();
    const bool is_serial = !is_parallel || (layout.races.releases && has_at_most(kTinyLaunch));
    launch_.heap.begin_journal();
    Outcome outcome = run_groups(*state, is_serial ? one_thread_ : pool_, interlude());
    prefilter_.end();
    // After a cancellation a second run would end at once, and say less than this one does.
    if (is_cancelled()) return outcome;
    if (prefilter_.has_tally_failed()) {
      undo();
      give_up_tally();
      continue;
    }
    const bool is_unclear = watch_closer(buffers);
    const bool has_ended = !is_unclear && !prefilter_.needs_one_thread() && !state->is_race_suspected();
    // The results of a race show which work-items ran side by side, and must not show when that began.
    const bool shows_tiers = state->ran_unsettled_code && layout.lanes > 1 && suspects_race();
    if (has_ended && !shows_tiers) return outcome;
    undo();
    if (is_unclear) continue;
    launch_.wants_settled_code |= can_sample() && layout.lanes > 1;
    if (has_ended) continue;
    if (!prefilter_.needs_one_thread() || !std::exchange(is_parallel, false) || !can_sample())
      return std::nullopt;
  }
}

Outcome RaceSearch::detect(const Exact& how) {
  Specialisation exact = wanted_;
  exact.races = RaceMode::Exact;
  exact.may_tally = false;
  const CompiledKernel& compiled = launch_.compile(exact);
  RunControl own_control;
  const TimeLimit limit(own_control, how.is_brief ? std::optional(kBriefSeconds) : std::nullopt);
  const std::unique_ptr<LaunchState> state =
      launch_.lay_out(compiled, how.is_brief ? own_control : *launch_.options.control);
  ReleaseChains chains;
  RaceDetector detector(*state, launch_.reachable_buffers(compiled.layout));
  state->rewinds = how.is_trial;
  if (how.is_trial) {
    state->others.reset();
  } else {
    launch_.prefilter = nullptr;  // Another launch may take it while this one waits.
  }
  const llvm::scope_exit end_trial([&] { prefilter_.end_rewinding(); });
  state->sample = how.sample;
  state->is_reversed = how.is_reversed;
  state->detector = &detector;
  state->chains = &chains;
  state->ordered_domains = kFenceLocal | kFenceGlobal | (has_images(compiled.layout) ? kFenceImage : 0);
  Outcome outcome = run_groups(*state, one_thread_, how.is_trial ? Interlude() : launch_.interlude());
  add_findings(outcome.findings, detector.held_races());
  if (how.is_trial) {
    std::erase_if(outcome.findings,
                  [](const Finding& finding) { return finding.kind != FindingKind::DataRace; });
  } else {
    kernel_ = &compiled;
  }
  memory_.has_listed_silenced |= std::ranges::any_of(outcome.findings, [&](const Finding& finding) {
    return finding.kind == FindingKind::DataRace && is_silenced(finding);
  });
  return outcome;
}

Outcome RaceSearch::detect_in_both_orders() {
  prefilter_.begin(launch_.used_buffers(kernel_->layout), kernel_->layout, groups_.end,
                   {[](const Buffer&) { return Watch::Cells; }});
  std::vector<Finding> reversed = detect({.is_trial = true, .is_reversed = true}).findings;
  Outcome outcome = detect({});
  add_findings(outcome.findings, std::move(reversed));
  return outcome;
}

bool RaceSearch::explains(const Finding& race, const Suspicions::Suspect& suspect) const {
  const SourceLocation& where = kernel_->layout.sites[suspect.site].where;
  return (race.where == where || race.partner == where) && !is_silenced(race) &&
         (race.severity == Severity::Error || suspect.suspicion.doubt == Doubt::Idiom);
}

std::vector<std::uint64_t> RaceSearch::sample_for(const Suspects& suspects, bool lists_silenced) const {
  std::set<std::uint64_t> groups;
  if (lists_silenced) groups = {groups_.first, groups_.first + 1};
  for (const Suspicions::Suspect& suspect : suspects)
    groups.insert({suspect.group, suspect.suspicion.partner});
  return {groups.lower_bound(groups_.first), groups.lower_bound(groups_.end)};
}

bool RaceSearch::name_races(const Suspects& suspects, std::span<const std::uint64_t> sample,
                            Outcome& outcome) {
  const bool was_cancelled = is_cancelled();
  std::vector<Finding> races =
      detect({.is_trial = true, .sample = sample, .is_brief = was_cancelled}).findings;
  const auto is_explained = [&](const Suspicions::Suspect& suspect) {
    return std::ranges::any_of(races, [&](const Finding& race) { return explains(race, suspect); });
  };
  if (!was_cancelled && !std::ranges::all_of(suspects, is_explained)) {
    undo();
    return false;
  }
  const std::string note =
      fmt::format("counted in {} of the launch's {}; others may repeat it", sample.size(),
                  counted(groups_.end - groups_.first, terms_of(kernel_->layout.api).group));
  for (Finding& race : races) race.related.push_back({{}, note});
  add_findings(outcome.findings, std::move(races));
  return true;
}

Outcome RaceSearch::run() {
  const llvm::scope_exit keep_results([&] {
    launch_.heap.end_journal();
    prefilter_.keep();
  });
  if (launch_.expects_others(kernel_->layout) != Expected::No) return detect({});
  // The letter forbids a race in any order, and whoever takes a lock first shows nothing of its acquire.
  if (wanted_.is_strict && kernel_->layout.races.takes_locks && !kernel_->layout.uses_heap &&
      has_at_most(kTinyLaunch))
    return detect_in_both_orders();

  if (!memory_.silenced) memory_.silenced = silenced_places();
  const bool lists_silenced = !memory_.silenced->empty() && !memory_.has_listed_silenced;
  const bool samples_silenced = lists_silenced && can_sample();
  if (!memory_.silenced->empty() && (!lists_silenced || samples_silenced)) {
    screening_.ignored_races = *memory_.silenced;
    kernel_ = &launch_.compile(screening_);
    launch_.wants_settled_code |= kernel_->layout.lanes > 1;
  }
  std::optional<Outcome> outcome = screen();
  if (!outcome) return detect({});
  const Suspects suspects = prefilter_.suspects();
  if ((suspects.empty() && !samples_silenced) || !can_sample()) return *std::move(outcome);
  memory_.has_listed_silenced |= samples_silenced;
  return name_races(suspects, sample_for(suspects, samples_silenced), *outcome) ? *std::move(outcome)
                                                                                : detect({});
}

}  // namespace kernscope::core::emulator
