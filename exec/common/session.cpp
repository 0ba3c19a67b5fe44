#include "exec/common/session.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "emulator/host/statics.hpp"
#include "exec/common/capture.hpp"
#include "exec/common/commands.hpp"
#include "model/backend/time_limit.hpp"
#include "model/report/attempt.hpp"
#include "model/support/exhaustion.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::exec {
namespace {

constexpr double kFlushSeconds = 0.2;

constexpr std::size_t kSetupKernels = 3;
constexpr std::uint64_t kMostSetupItems = 1 << 16;
constexpr double kSetupSeconds = 0.05;

DeviceLimits completed(DeviceLimits limits, const DeviceLimits& own) {
  for (const auto field :
       {&DeviceLimits::max_group_size, &DeviceLimits::local_bytes, &DeviceLimits::constant_bytes,
        &DeviceLimits::constant_arguments, &DeviceLimits::parameter_bytes, &DeviceLimits::buffer_bytes}) {
    if (limits.*field == kNoLimit) limits.*field = own.*field;
  }
  for (std::uint64_t& size : limits.max_local_size) size = std::min(size, limits.max_group_size);
  return limits;
}

/// Shows `exec` what is running, for as long as it lives.
class RunningMark : Immovable {
 public:
  RunningMark(ExecCounters& counters, std::uint64_t number, std::string_view kernel) {
    for (RunningLaunch& slot : counters.running) {
      if (std::uint64_t free = 0; !slot.number.compare_exchange_strong(free, number)) continue;
      slot.kernel[kernel.copy(slot.kernel.data(), slot.kernel.size() - 1)] = '\0';
      slot_ = &slot;
      break;
    }
  }
  ~RunningMark() {
    if (slot_ != nullptr) slot_->number = 0;
  }

 private:
  RunningLaunch* slot_ = nullptr;
};

bool is_new_among(std::vector<Finding>& earlier, const Finding& finding) {
  const std::size_t before = earlier.size();
  add_finding(earlier, finding);
  return earlier.size() != before;
}

}  // namespace

Session::Session(Api api, const DeviceLimits& own_limits) : process_(::getpid()) {
  emulator::keep_statics_at_exit();
  if (const char* path = std::getenv(kExecVariable)) {
    settings_ = folder_.emplace(std::filesystem::path(path)).settings();
    folder_->counters().was_reached = true;
  } else if (const char* checks = std::getenv("KERNSCOPE_CHECKS")) {
    settings_.checks = parse_checks(checks);
  }
  if (settings_.api_without_limits == api) {
    const std::string problem =
        fmt::format("the device given to --device has no limits for {}, which the program uses",
                    api == Api::Cuda ? "CUDA" : "OpenCL");
    report(Failure{{}, problem});
  }
  if (api == Api::Cuda) settings_.limits = settings_.cuda_limits;
  for (const std::string& file : settings_.suppression_files) suppressions_.read(file);
  emulator_ = std::make_unique<Emulator>(BackendOptions{.checks = settings_.checks,
                                                        .threads = settings_.threads,
                                                        .control = &control_,
                                                        .limits = completed(settings_.limits, own_limits),
                                                        .counts_operations = settings_.counts_operations});
  settings_.limits = emulator_->device().limits;
  if (folder_) set_last_words([this] { folder_->append({{.failures = {exhaustion_failure()}}}); });
}

bool Session::is_in_own_process() const { return process_ == ::getpid(); }

void Session::add_source(const std::string& name, const std::string& text) {
  suppressions_.add_source(name, text);
  sources_.try_emplace(name, text);
}

void Session::attach_source(const std::string& name) {
  if (auto source = sources_.extract(name)) unsent_.sources.insert(std::move(source));
}

bool Session::add(const Finding& finding) {
  if (!unsent_.report.add(finding, suppressions_, settings_.checks.strict)) return false;
  attach_source(finding.where.file);
  for (const Note& note : finding.related) attach_source(note.where.file);
  return is_new_among(seen_, finding);
}

void Session::report(const Finding& finding) {
  add(finding);
  flush();
}

void Session::report(Failure failure) {
  attach_source(failure.where.file);
  unsent_.report.failures.push_back(std::move(failure));
  flush();
}

void Session::note(const std::string& text) {
  if (!notes_.insert(text).second) return;
  unsent_.report.notes.insert(text);
  flush();
}

void Session::announce(const Finding& finding) {
  if (suppressions_.silences(finding)) return;
  if (auto line = notices_.line_for(finding)) unsent_.early.push_back(*std::move(line));
  flush();
}

/// Marks take time, and while all commands are in order only the host can race with one. But a program often
/// sets its data up with a few small kernels before it makes its streams.
emulator::WantedTouches Session::wanted_touches(const ProgramLaunch& launch) const {
  const auto known = launched_.find(launch.kernel.name);
  const double seconds_left = known != launched_.end() ? known->second : seconds_to_mark();
  const bool is_setup =
      settings_.checks.races && seconds_left > 0 && volume(launch.launch.geometry.global) <= kMostSetupItems;
  return expects_concurrency() || settings_.checks.strict || is_setup ? emulator::WantedTouches::All
                                                                      : emulator::WantedTouches::OnHost;
}

double Session::seconds_to_mark() const { return launched_.size() < kSetupKernels ? kSetupSeconds : 0; }

emulator::LaunchResult Session::run_and_print(const ProgramLaunch& launch, bool is_checked) {
  emulator::LaunchOptions how = launch.how;
  how.may_check_races = is_checked;
  how.touches = std::max(how.touches, wanted_touches(launch));
  Launch request = launch.launch;
  request.suppressions = &suppressions_;
  if (is_checked && folder_) request.on_early_finding = [this](const Finding& finding) { announce(finding); };
  emulator::LaunchResult outcome = [&] {
    const TimeLimit limit(control_, settings_.timeout);
    return emulator_->run(request, how);
  }();
  if (!outcome.output.empty()) {
    std::fwrite(outcome.output.data(), 1, outcome.output.size(), stdout);
    std::fflush(stdout);
    outcome.output.clear();
  }
  return outcome;
}

emulator::LaunchResult Session::run(const ProgramLaunch& launch) {
  const std::string& kernel = launch.kernel.name;
  const bool is_checked = settings_.kernels.empty() || std::ranges::count(settings_.kernels, kernel) != 0;
  const std::uint64_t number = folder_ ? ++folder_->counters().launches : ++launches_;
  std::optional<RunningMark> mark;
  if (folder_) mark.emplace(folder_->counters(), number, kernel);
  std::optional<Capture> capture;
  const auto pass_on_saved = [&] {
    if (capture) unsent_.saved = capture->take_saved();
    if (!unsent_.saved.empty()) flush();
  };
  if (folder_) capture.emplace(*folder_, *emulator_, launch, number, is_checked);
  pass_on_saved();

  emulator::LaunchResult outcome = run_and_print(launch, is_checked);
  if (is_checked && !launch.note.empty()) unsent_.report.notes.emplace(launch.note);
  if (!is_checked && outcome.completed) outcome.findings.clear();
  for (Finding& finding : outcome.findings) {
    const SourceLocation caller = launch.caller.place();
    if (finding.where.file.empty()) finding.where = caller;
    finding.related.push_back({caller, fmt::format("in the program's launch {}", number)});
    if (launch.explain) launch.explain(finding);
    if (add(finding) && capture) capture->save_for(finding.severity);
  }
  LaunchSummary summary = LaunchSummary::of(launch.launch, launch.kernel.api, "emulator");
  summary.add(outcome);
  summary.launches = 1;
  add_launches(unsent_.report.launches, std::move(summary));
  pass_on_saved();
  const auto [known, is_first] = launched_.try_emplace(kernel, seconds_to_mark());
  known->second -= outcome.run_seconds;
  if (is_first || !unsent_.report.findings.empty() || since_flush_.seconds() > kFlushSeconds) flush();
  return outcome;
}

void Session::print_unsent() {
  for (const auto& [name, text] : unsent_.sources) lines_.add(name, text);
  for (const Finding& finding : unsent_.report.findings) {
    if (is_new_among(printed_, finding))
      fmt::print(stderr, "{}", DiagnosticWriter(false, lines_).format(finding));
  }
  for (const std::string& text : unsent_.report.notes) {
    if (notes_.contains(text)) fmt::print(stderr, "kernscope: note: {}\n", printable(text));
  }
  for (const Failure& failure : unsent_.report.failures)
    fmt::print(stderr, "{}", DiagnosticWriter(false, lines_).format_error(failure.where, failure.message));
}

void Session::flush() {
  try {
    if (folder_) folder_->append(unsent_);
  } catch (const BackendError&) {
    print_unsent();  // This process may have outlived exec.
  }
  if (!folder_) print_unsent();
  unsent_ = {};
  since_flush_ = {};
}

}  // namespace kernscope::core::exec
