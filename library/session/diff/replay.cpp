#include "library/session/diff/replay.hpp"

#include <algorithm>

#include "library/session/diff/causes.hpp"
#include "library/session/run/never_written.hpp"

namespace kernscope::core {
namespace {

class Lockstep {
 public:
  /// With `is_strict`, any difference counts, however small.
  Lockstep(const Replay& replay, bool is_strict)
      : replay_(replay),
        plan_(replay.first.plan()),
        is_strict_(is_strict),
        setup_(replay.options.first.checked()),
        emulator_(std::make_shared<emulator::Emulator>(setup_.options)),
        witness_(setup_.start(plan_, emulator_)) {
    if (plan_.launches.size() > 1 && !replay.options.first.is_emulated())
      device_ = replay.options.first.start(plan_);
  }

  void run(std::vector<Explanation>& found) {
    std::set<std::string> wanted = replay_.wanted;
    for (std::size_t launch = 0; launch < plan_.launches.size(); ++launch) {
      const emulator::SavedContents inputs(*emulator_);
      const std::vector<Finding> findings = setup_.step(*witness_, launch);
      if (device_) replay_.options.first.step(*device_, launch);
      std::vector<Difference> differences = differences_after(launch, found);
      if (!differences.empty()) {
        explain(launch, inputs, std::move(differences), findings, found);
        for (const Explanation& explanation : found) wanted.erase(explanation.buffer);
        if (wanted.empty() || is_strict_ || launch + 1 == plan_.launches.size()) return;
        // The program's own variables must be as the launch really left them.
        inputs.restore();
        setup_.step(*witness_, launch);
      }
      if (launch + 1 < plan_.launches.size()) take_inputs_from(launch);
    }
  }

 private:
  void explain(std::size_t launch, const emulator::SavedContents& inputs, std::vector<Difference> differences,
               const std::vector<Finding>& findings, std::vector<Explanation>& found) {
    const bool has_race = std::ranges::count(findings, FindingKind::DataRace, &Finding::kind) != 0;
    Trials trials({*witness_, *emulator_, inputs}, setup_, launch, has_race, std::move(differences));
    for (std::size_t i = 0; i < trials.differences().size(); ++i) {
      found.push_back(find_cause(trials, i, findings));
      if (is_strict_)
        found.back().message += "; the launch stays within the tolerance, but later ones enlarge that";
    }
  }

  /// A lone launch had equal inputs already, and those are the results that the user is shown.
  [[nodiscard]] PlanRun& first_side() const {
    if (plan_.launches.size() == 1) return replay_.first;
    return device_ ? *device_ : *witness_;
  }

  std::vector<Difference> differences_after(std::size_t launch, const std::vector<Explanation>& found) {
    std::vector<Difference> differences;
    for (const PlannedBuffer& buffer : plan_.buffers) {
      if (std::ranges::count(found, buffer.name, &Explanation::buffer) != 0) continue;
      Difference difference{.buffer = &buffer,
                            .sides = {Side{replay_.reference.name(), replay_.reference.after(launch, buffer)},
                                      Side{replay_.first.device().name, first_side().read(buffer)}}};
      auto& [theirs, ours] = difference.sides;
      if (const auto written = replay_.written.find(buffer.name); written != replay_.written.end())
        difference.written = written->second;
      if (!is_strict_) difference.tolerance = tolerance_for(buffer, replay_.options.tolerance, theirs.values);
      leave_out(ours.values, theirs.values, difference.written);
      difference.count =
          compare(ours.values, theirs.values, difference.tolerance, &difference.components).differing;
      if (difference.count != 0) differences.push_back(std::move(difference));
    }
    return differences;
  }

  void take_inputs_from(std::size_t launch) {
    for (const PlannedBuffer& buffer : plan_.buffers) {
      const Bytes contents = replay_.reference.after(launch, buffer).data;
      // Writing what is there already would hide that it was never written.
      for (PlanRun* run : {witness_.get(), device_.get()}) {
        if (run != nullptr && run->read(buffer).data != contents) run->write(buffer, contents);
      }
    }
  }

  const Replay& replay_;
  const LaunchPlan& plan_;
  bool is_strict_;
  RunSetup setup_;
  std::shared_ptr<emulator::Emulator> emulator_;
  std::unique_ptr<PlanRun> witness_;  ///< The emulator with every check, whichever the first side is.
  std::unique_ptr<PlanRun> device_;   ///< The first side, if that is a device and must run again.
};

}  // namespace

Tolerance tolerance_for(const PlannedBuffer& buffer, const std::optional<Tolerance>& general,
                        const Array& expected) {
  if (buffer.tolerance) return *buffer.tolerance;
  return general ? *general : default_device_tolerance(expected);
}

Traces trace_writes(const LaunchPlan& plan, const RunSetup& setup,
                    const std::map<std::string, std::vector<std::uint64_t>>& offsets) {
  const RunSetup emulated = setup.checked();
  const auto emulator = std::make_shared<emulator::Emulator>(emulated.options);
  const auto run = emulated.start(plan, emulator);
  const emulator::LaunchOptions traced{.experiment =
                                           emulator::Experiment{{.traces_writes = true}, setup.options.seed}};
  std::map<std::string, emulator::WriteTrace*> live;
  Traces traces;
  for (const PlannedBuffer& buffer : plan.buffers) {
    const auto watched = offsets.find(buffer.name);
    if (watched == offsets.end()) continue;
    emulator::WriteTrace* trace = live[buffer.name] = &emulator::trace_of(*emulator, run->handle_of(buffer));
    for (const std::uint64_t offset : watched->second) trace->writers[offset] = std::nullopt;
    traces[buffer.name].writers = trace->writers;
  }
  for (std::size_t launch = 0; launch < plan.launches.size(); ++launch) {
    emulated.step(*run, launch, [&](const Launch& request) { return emulator->run(request, traced); });
    for (const auto& [name, trace] : live) {
      for (auto& [offset, writer] : trace->writers) {
        if (!writer) continue;
        writer->launch = launch;
        traces[name].writers[offset] = std::exchange(writer, std::nullopt);
      }
    }
  }
  for (const auto& [name, trace] : live) traces[name].is_stored = std::move(trace->is_stored);
  return traces;
}

void explain_launches(const Replay& replay, std::vector<Explanation>& found) {
  Lockstep(replay, false).run(found);
  if (found.empty()) Lockstep(replay, true).run(found);
}

}  // namespace kernscope::core
