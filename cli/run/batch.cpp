#include "cli/run/batch.hpp"

#include <algorithm>
#include <deque>
#include <thread>

#include "cli/run/job_process.hpp"
#include "cli/run/launch_files.hpp"
#include "cli/run/monitor.hpp"

namespace kernscope::core::cli {
namespace {

constexpr auto kPollInterval = std::chrono::milliseconds(2);
/// How many jobs may finish ahead of an earlier one. Each holds two descriptors until it is reported.
constexpr std::size_t kMostWaiting = 256;

class Batch {
 public:
  Batch(std::vector<Job> jobs, const JobWork& work, Reporter& reporter)
      : jobs_(std::move(jobs)), work_(work), reporter_(reporter), control_(interruptible_control()) {}

  void run() {
    while (reported_ < jobs_.size()) {
      if (control_.cancel == CancelReason::Interrupt && !std::exchange(is_interrupted_, true))
        std::ranges::for_each(started_, &JobProcess::interrupt);
      if (!report_next() && !start_next()) std::this_thread::sleep_for(kPollInterval);
    }
  }

 private:
  /// Alone, a job writes straight to standard error, and so can show its progress.
  [[nodiscard]] bool is_serial() const { return jobs_.front().peers == 1; }

  bool start_next() {
    const std::size_t next = reported_ + started_.size();
    const std::size_t running =
        std::ranges::count_if(started_, [](JobProcess& job) { return !job.has_ended(); });
    const std::size_t most = is_serial() ? 1 : std::max<std::size_t>(kMostWaiting, jobs_.front().peers);
    if (is_interrupted_ || next == jobs_.size() || running >= jobs_[next].peers || started_.size() >= most)
      return false;
    const Job& job = jobs_[next];
    if (is_serial()) reporter_.announce(job.file);
    started_.emplace_back(job.file, !is_serial(), [&](Report& report) { work_(job, report); });
    return true;
  }

  bool report_next() {
    const std::string& file = jobs_[reported_].file;
    if (started_.empty() && is_interrupted_) {
      reporter_.add({.file = file,
                     .failures = {{{file}, "not run, because of an interrupt", "", Verdict::BackendFailed}}});
    } else if (!started_.empty() && started_.front().has_ended()) {
      if (!is_serial()) reporter_.announce(file);
      reporter_.add(started_.front().take_report());
      started_.pop_front();
    } else {
      return false;
    }
    ++reported_;
    return true;
  }

  std::vector<Job> jobs_;
  const JobWork& work_;
  Reporter& reporter_;
  RunControl& control_;
  std::deque<JobProcess> started_;
  std::size_t reported_ = 0;
  bool is_interrupted_ = false;
};

}  // namespace

EventLog& event_log() {
  static EventLog log;
  return log;
}

Verdict run_batch(const BatchOptions& options, const OutputOptions& output,
                  const std::function<void()>& prepare, const JobWork& job_work) {
  const JobWork work = [&](const Job& job, Report& report) {
    job_work(job, report);
    report.timeline = event_log().spans();
  };
  std::vector<std::string> all;
  std::vector<std::string> files;
  const auto is_alone = [&] { return options.paths.size() == 1 && files == options.paths; };
  Report preparation = attempt("", [&](Report&) {
    all = find_launch_files(options.paths);
    files = shard_of(all, options.shard);
    check_outputs(output, all, is_alone());
    prepare();
    output.check_files();
  });
  Reporter reporter(output);
  reporter.add(std::move(preparation));
  if (reporter.verdict() != Verdict::Clean) return reporter.finish();
  if (is_alone()) {
    reporter.add(attempt(files.front(), [&](Report& report) { work({files.front()}, report); }));
    return reporter.finish();
  }
  std::vector<Job> jobs;
  jobs.reserve(files.size());
  const auto peers = static_cast<unsigned>(std::min<std::size_t>(options.jobs, files.size()));
  for (const std::string& file : files) jobs.push_back({file, short_name(file, all), peers});
  Batch(std::move(jobs), work, reporter).run();
  reporter.summarise();
  return reporter.finish();
}

}  // namespace kernscope::core::cli
