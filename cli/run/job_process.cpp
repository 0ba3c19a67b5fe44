#include "cli/run/job_process.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "cli/run/monitor.hpp"
#include "model/report/attempt.hpp"
#include "model/support/exhaustion.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {

JobProcess::JobProcess(std::string file, bool holds_errors, const std::function<void(Report&)>& work)
    : file_(std::move(file)),
      report_(::memfd_create("report", MFD_CLOEXEC)),
      errors_(::memfd_create("errors", MFD_CLOEXEC)) {
  std::fflush(nullptr);
  if (report_.get() >= 0 && errors_.get() >= 0) pid_ = ::fork();
  if (pid_ < 0) ending_ = "could not start: " + last_system_error();
  if (pid_ != 0) return;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (holds_errors) ::dup2(errors_.get(), STDERR_FILENO);
  set_last_words([this] { write_all(report_, {pack({.file = file_, .failures = {exhaustion_failure()}})}); });
  ::_exit(write_all(report_, {pack(attempt(file_, work))}) ? 0 : 1);
}

bool JobProcess::has_ended() {
  if (int status = 0; !ending_ && ::waitpid(pid_, &status, WNOHANG) != 0) {
    ending_ = "ended with " + describe_ending(status);
    seconds_ = clock_.seconds();
  }
  return ending_.has_value();
}

void JobProcess::interrupt() {
  if (!has_ended()) ::kill(pid_, kPassedOnInterrupt);
}

Report JobProcess::take_report() {
  fmt::print(stderr, "{}", printable(read_tail(errors_, SIZE_MAX)));
  if (std::optional<Report> report = unpack(read_tail(report_, SIZE_MAX))) return *std::move(report);
  const Failure failure{
      {file_}, "the process for this file " + ending_.value_or(""), "", Verdict::BackendFailed};
  return {.file = file_, .seconds = seconds_, .failures = {failure}};
}

}  // namespace kernscope::core::cli
