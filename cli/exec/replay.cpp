#include "cli/exec/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/host/host_access.hpp"
#include "library/session/diff/diff.hpp"
#include "library/session/run/backends.hpp"
#include "model/languages/stencil/reference_backend.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/report/attempt.hpp"

namespace kernscope::core::cli {
namespace {

/// What the emulator's run shows against a run on the device.
std::string obstacle_after(const PlanRun& run, emulator::HostAccess memory,
                           const std::vector<Finding>& findings) {
  const auto is_unsafe = [](const Finding& finding) {
    return finding.kind == FindingKind::OutOfBounds || finding.kind == FindingKind::InvalidPointer ||
           finding.kind == FindingKind::BarrierDivergence;
  };
  if (std::ranges::any_of(findings, is_unsafe)) return "its errors could crash or hang the device";
  for (const PlannedBuffer& buffer : run.plan().buffers) {
    if (memory.holds_pointers(run.handle_of(buffer)))
      return fmt::format("'{}' holds pointers, which mean nothing to another run", buffer.name);
  }
  return "";
}

}  // namespace

Replay::Replay(const ExecFolder& folder, const std::string& device, const WorkerRoute& route,
               Collector& collector)
    : folder_(folder),
      collector_(collector),
      ours_{"emulator",
            {.checks = folder.settings().checks, .threads = folder.settings().threads, .control = &control_},
            folder.settings().timeout},
      theirs_{device, {.control = &control_, .route = route}, folder.settings().timeout} {
  if (!api_of_backend(device) || device == stencil::kReferenceName)
    throw InputError(fmt::format("--against needs a device, such as opencl:0 or cuda:0, not '{}'", device));
  open_backend(device, theirs_.options);  // A missing one is told of before the program runs.
}

void Replay::report_difference(const SavedLaunch& saved, const LaunchPlan& plan, Finding finding) {
  finding.message = fmt::format("launch {}, of kernel '{}', is the first that differs: {}", saved.number,
                                saved.kernel, finding.message);
  finding.kernel = saved.kernel;
  // The files that it names are about to go.
  ExecRecord record;
  const auto relocate = [&](SourceLocation& where) {
    if (!where.file.starts_with(folder_.path().string())) return;
    const fs::path file = where.file;
    where = file.extension() == ".toml" ? SourceLocation{}
                                        : SourceLocation{file.filename(), where.line, where.column};
    if (!where.file.empty()) record.sources[where.file] = read_text(file);
  };
  relocate(finding.where);
  for (Note& note : finding.related) relocate(note.where);
  record.report.findings.push_back(std::move(finding));
  if (const fs::path kept = folder_.settings().capture.folder; !kept.empty()) {
    const fs::path file = kept / plan.file.filename();
    fs::copy(fs::path(plan.file).replace_extension(".data"), fs::path(file).replace_extension(".data"),
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    fs::copy(plan.file, file, fs::copy_options::overwrite_existing);
    record.saved.push_back({.number = saved.number, .kernel = saved.kernel, .file = file});
  }
  collector_.add(record);
}

void Replay::compare_file(const SavedLaunch& saved, Report& report) {
  const LaunchPlan plan = read_launch_file(saved.file);
  if (api_of(plan.source.path) != api_of_backend(theirs_.backend))
    throw InputError("the device is not for the API that the program uses");
  const auto emulator = std::make_shared<emulator::Emulator>(ours_.options);
  const auto first = ours_.start(plan, emulator);
  const std::vector<Finding> findings = ours_.step(*first, 0);
  if (std::string obstacle = obstacle_after(*first, emulator::HostAccess(*emulator), findings);
      !obstacle.empty()) {
    collector_.add(
        ExecRecord{.saved = {{saved.purpose, saved.number, saved.kernel, "", 0, std::move(obstacle)}}});
    return;
  }
  report.findings = findings;
  auto second = theirs_.start(plan);
  theirs_.step(*second, 0);
  compare_runs(*first, *live_reference(std::move(second), theirs_), {ours_}, report);
  const auto mismatch = std::ranges::find(report.findings, FindingKind::Mismatch, &Finding::kind);
  if (mismatch == report.findings.end()) {
    ++agreeing_;
  } else {
    folder_.counters().replay_is_over = true;
    report_difference(saved, plan, *mismatch);
  }
}

void Replay::compare(const SavedLaunch& saved) {
  ExecCounters& counters = folder_.counters();
  if (!saved.file.empty() && !counters.replay_is_over) {
    for (Failure& failure : attempt("", [&](Report& report) { compare_file(saved, report); }).failures) {
      counters.replay_is_over = true;
      collector_.add(Failure{{},
                             fmt::format("launch {}, of kernel '{}', cannot be replayed on {}: {}",
                                         saved.number, saved.kernel, theirs_.backend, failure.message),
                             std::move(failure.log),
                             Verdict::BackendFailed});
    }
  }
  if (std::error_code ignored; !saved.file.empty()) {
    fs::remove(saved.file, ignored);
    fs::remove_all(fs::path(saved.file).replace_extension(".data"), ignored);
  }
  counters.bytes_to_replay -= saved.bytes;
}

void Replay::summarise() const {
  collector_.say(fmt::format("{} {} with {}", agreeing_, agreeing_ == 1 ? "launch agrees" : "launches agree",
                             theirs_.backend));
}

}  // namespace kernscope::core::cli
