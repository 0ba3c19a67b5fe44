#include "cli/exec/collector.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "cli/output/report_text.hpp"
#include "model/support/output_guard.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {

Collector::Collector(const std::string& log_file, std::uint64_t most_shown)
    : log_(nullptr, std::fclose), most_shown_(most_shown) {
  if (log_file.empty()) return;
  check_output(log_file, ".log");
  log_.reset(std::fopen(log_file.c_str(), "we"));
  if (!log_) throw InputError(fmt::format("cannot write {}: {}", log_file, last_system_error()));
}

void Collector::write(const std::string& text) const {
  std::FILE* stream = log_ ? log_.get() : stderr;
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void Collector::say(const std::string& text) const { write(fmt::format("kernscope: {}\n", printable(text))); }

void Collector::add(const Finding& finding) {
  const std::size_t earlier = report_.findings.size();
  const std::size_t errors = report_.count(Severity::Error);
  add_finding(report_.findings, finding);
  const bool is_news = report_.findings.size() != earlier || report_.count(Severity::Error) != errors;
  if (is_news && report_.findings.size() <= most_shown_)
    write(DiagnosticWriter(!log_ && has_colour(STDERR_FILENO), sources_).format(finding));
}

void Collector::add(const Failure& failure) {
  if (std::ranges::count(report_.failures, failure.message, &Failure::message) != 0) return;
  report_.failures.push_back(failure);
  write(printable(failure.log) + DiagnosticWriter(!log_ && has_colour(STDERR_FILENO), sources_)
                                     .format_error(failure.where, failure.message));
}

void Collector::note(const SavedLaunch& saved) {
  constexpr auto kOmissions = std::to_array<std::string_view>({"captured", "compared", "debugged"});
  if (saved.file.empty()) {
    const std::string what =
        fmt::format("is not {}: {}", kOmissions.at(static_cast<std::size_t>(saved.purpose)), saved.obstacle);
    if (++obstacles_[what] == 1)
      say(fmt::format("launch {} of kernel '{}' {}", saved.number, saved.kernel, what));
  } else if (saved.purpose == SavedLaunch::Purpose::Capture) {
    captures_.insert(saved.file);
  }
}

void Collector::add(const ExecRecord& record) {
  for (const auto& [name, text] : record.sources) sources_.add(name, text);
  for (const LaunchSummary& launch : record.report.launches) add_launches(report_.launches, launch);
  for (const Finding& finding : record.report.findings) add(finding);
  for (const Finding& finding : record.report.silenced) add_finding(report_.silenced, finding);
  for (const Failure& failure : record.report.failures) add(failure);
  report_.notes.insert(record.report.notes.begin(), record.report.notes.end());
  for (const SavedLaunch& saved : record.saved) note(saved);
  for (const std::string& line : record.early) {
    if (report_.findings.size() < most_shown_) say(line);
  }
}

void Collector::summarise() const {
  std::uint64_t launches = 0;
  for (const LaunchSummary& kernel : report_.launches) {
    launches += kernel.launches.value_or(1);
    if (!kernel.counts.empty()) write(describe_counts(kernel.kernel, kernel.counts) + '\n');
  }
  for (const auto& [what, count] : obstacles_) {
    if (count > 1) say(fmt::format("each of {} launches {}", count, what));
  }
  if (!captures_.empty()) {
    say(fmt::format("captured {} {}; try: kernscope debug {}", captures_.size(),
                    captures_.size() == 1 ? "launch" : "launches", *captures_.begin()));
  }
  if (launches == 0 && report_.failures.empty())
    say("note: no kernel was launched, so only the host's calls were checked");
  for (const std::string& note : report_.notes) say("note: " + note);
  std::string findings = "no findings";
  if (!report_.findings.empty() || !report_.failures.empty())
    findings = counted(report_.count(Severity::Error), "error") + ", " +
               counted(report_.count(Severity::Warning), "warning");
  if (report_.findings.size() > most_shown_) findings += fmt::format(" ({} shown)", most_shown_);
  if (!report_.silenced.empty()) findings += fmt::format(", {} silenced", report_.silenced.size());
  if (!report_.failures.empty()) findings += ", " + counted(report_.failures.size(), "failure");
  say(fmt::format("{} {} of {}: {}", launches, launches == 1 ? "launch" : "launches",
                  counted(report_.launches.size(), "kernel"), findings));
}

}  // namespace kernscope::core::cli
