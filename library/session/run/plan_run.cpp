#include "library/session/run/plan_run.hpp"

#include <algorithm>
#include <utility>

#include "library/session/run/mismatch.hpp"
#include "library/session/run/never_written.hpp"
#include "model/backend/launch_needs.hpp"
#include "model/data/npy.hpp"
#include "model/languages/translate.hpp"
#include "model/support/folders.hpp"
#include "model/support/output_guard.hpp"

namespace kernscope::core {
namespace {

constexpr std::uint64_t kFillBytes = 1 << 20;

void for_each_marked_run(std::span<const std::byte> marks, const auto& visit) {
  const auto is_marked = [](std::byte mark) { return mark != std::byte{0}; };
  for (auto first = std::ranges::find_if(marks, is_marked); first != marks.end();) {
    const auto end = std::find_if_not(first, marks.end(), is_marked);
    visit(first - marks.begin(), end - marks.begin());
    first = std::find_if(end, marks.end(), is_marked);
  }
}

}  // namespace

PlanRun::PlanRun(const LaunchPlan& plan, std::shared_ptr<Backend> backend, Suppressions suppressions,
                 EventLog* log)
    : fitted_(fitted_to(plan, backend->device().limits)),
      plan_(fitted_ ? *fitted_ : plan),
      backend_(std::move(backend)),
      suppressions_(std::move(suppressions)),
      log_(log),
      device_(backend_->device()) {
  const double start = seconds_now();
  program_ = build_plan(plan_, *backend_);
  build_seconds_ = seconds_now() - start;
  this->log(Activity::Compile, "build " + plan_.source.path.filename().string(), start);
  for (const PlannedBuffer& buffer : plan_.buffers) {
    const std::string fault = check_buffer_size(buffer.type.bytes(), device_.limits).fault;
    if (!fault.empty()) oversized_.push_back(limit_finding("", {fault}, buffer.where));
  }
  if (!oversized_.empty()) return;
  for (const PlannedBuffer& buffer : plan_.buffers) {
    buffers_[buffer.name] = blame(buffer.where, [&] {
      return buffer.is_variable ? backend_->find_variable(program_.handle, buffer)
                                : backend_->create_buffer(buffer);
    });
  }
  for (const PlannedLaunch& launch : plan_.launches)
    launches_.emplace_back(bind_launch(launch, plan_, program_, buffers_)).launch.suppressions =
        &suppressions_;
}

void PlanRun::log(Activity activity, const std::string& name, double start, const Outcome& outcome) {
  if (log_ == nullptr) return;
  const Track track{device_.name, plan_.file.string()};
  if (activity == Activity::Launch) {
    log_->add_launch(name, track, start, outcome);
  } else {
    log_->add(activity, name, track, start);
  }
  log_->add(Activity::Wait, "wait", {device_.name, "host of " + track.name}, start);
}

void PlanRun::fill(const PlannedBuffer& buffer, const Contents& contents) {
  const double start = seconds_now();
  const std::uint64_t size = buffer.type.bytes();
  Bytes staging(std::min(size, kFillBytes));
  for (std::uint64_t offset = 0; offset < size; offset += kFillBytes) {
    const auto piece = std::span(staging).first(std::min(kFillBytes, size - offset));
    generate(contents, buffer.type.element.scalar, offset, piece);
    const auto write = [&](std::uint64_t first, std::uint64_t end) {
      backend_->write(handle_of(buffer), offset + first, piece.subspan(first, end - first));
    };
    // Only the emulator knows never-written bytes, and a device would be slow to take many small pieces.
    if (buffer.written.empty() || !device_.is_emulator) {
      write(0, piece.size());
    } else {
      for_each_marked_run(std::span(buffer.written).subspan(offset, piece.size()), write);
    }
  }
  log(Activity::Copy, "fill " + buffer.name, start);
}

bool PlanRun::step(std::size_t launch, Report& report, const Observer& observer, const LaunchCall& call) {
  const PlannedLaunch& planned = plan_.launches[launch];
  Launch request = launches_[launch].launch;
  const auto tell = [this](const Finding& finding) {
    if (listener_ && !silences(finding)) listener_(finding);
  };
  if (listener_) request.on_early_finding = tell;
  LaunchSummary summary = LaunchSummary::of(request, api_of(plan_.source.path), device_.name);
  summary.compile_seconds = std::exchange(build_seconds_, 0);
  bool completed = true;
  for (std::uint64_t repeat = 0; repeat < planned.repeat && completed; ++repeat) {
    if (observer) observer(launch, repeat);
    const double start = seconds_now();
    Outcome outcome = blame(planned.where, [&] { return call ? call(request) : backend_->launch(request); });
    log(Activity::Launch, request.kernel, start, outcome);
    summary.add(outcome);
    for (Finding& finding : outcome.findings) {
      if (finding.where.file.empty()) finding.where = planned.where;
      tell(finding);
      add(std::move(finding), report);
    }
    completed = outcome.completed;
  }
  report.launches.push_back(std::move(summary));
  return completed;
}

bool PlanRun::start(Report& report) {
  for (const Finding& finding : oversized_) add(finding, report);
  if (!oversized_.empty()) return false;
  if (!program_.note.empty()) report.notes.insert(program_.note);
  if (const TranslatedFrom* translated_from = plan_.source.translated_from.get()) {
    for (const Finding& warning : translated_from->warnings) add(warning, report);
  }
  for (const BoundLaunch& launch : launches_) {
    for (const Finding& warning : launch.warnings) add(warning, report);
  }
  for (const PlannedBuffer& buffer : plan_.buffers) {
    if (buffer.contents) fill(buffer, *buffer.contents);
  }
  return true;
}

bool PlanRun::run(Report& report, const Observer& observer) {
  if (!start(report)) return false;
  for (std::size_t index = 0; index < launches_.size(); ++index) {
    if (!step(index, report, observer)) return false;
  }
  return true;
}

Array PlanRun::read(const PlannedBuffer& buffer) {
  Array array{buffer.type, Bytes(buffer.type.bytes())};
  const double start = seconds_now();
  backend_->read(buffers_.at(buffer.name), 0, array.data);
  log(Activity::Copy, "read " + buffer.name, start);
  return array;
}

void PlanRun::write(const PlannedBuffer& buffer, const Bytes& contents) {
  backend_->write(handle_of(buffer), 0, contents);
}

void PlanRun::check_expectations(Report& report) {
  for (const Expectation& expectation : plan_.expectations) {
    const PlannedBuffer& buffer = *find_named(plan_.buffers, expectation.buffer);
    Array got = read(buffer);
    Array expected{buffer.type, Bytes(got.data.size())};
    generate(expectation.contents, buffer.type.element.scalar, 0, expected.data);
    // Never-written memory reads as zeros here, and as anything on a device.
    if (const std::span<const std::byte> written = written_bits(buffer); !written.empty()) {
      if (auto finding = describe_never_written(buffer, expected, written, expectation.where))
        add(*std::move(finding), report);
      leave_out(got, expected, written);
    }
    const BufferComparison comparison = compare_buffer(plan_, buffer, got, expected, expectation.tolerance);
    if (comparison.result.differing != 0)
      add(describe_mismatch(comparison, plan_, {}, expectation.where), report);
  }
}

void PlanRun::save(const std::filesystem::path& folder) {
  if (!oversized_.empty()) return;
  for (const PlannedBuffer& buffer : plan_.buffers) check_output(folder / (buffer.name + ".npy"), ".npy");
  make_folder(folder);
  for (const PlannedBuffer& buffer : plan_.buffers) write_npy(folder / (buffer.name + ".npy"), read(buffer));
}

}  // namespace kernscope::core
