#include "library/session/run/record.hpp"

#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/flags/flags.hpp"
#include "cli/run/launch_files.hpp"
#include "cli/run/monitor.hpp"
#include "cli/run/run_options.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kRecordFooter = R"(The recording is written only if every file ran to its end.

Examples:
  kernscope record matmul.toml --on cuda -o matmul.ksr
  kernscope record kernels/ --on opencl --via 'ssh gpu-box' -o h100.ksr
  kernscope diff kernels/ --against h100.ksr)";

struct RecordArguments {
  std::vector<std::string> paths;
  std::string backend;
  std::string recording;
  RunOptions options;
};

void record_file(const Job& job, const RecordArguments& arguments, Recording& recording, Report& report) {
  const LaunchPlan plan = read_plan_for("record", job.file);
  const auto keep = [&](PlanRun& run, Report& to, const PlanRun::Observer& observer) {
    std::optional<RecordedRun> recorded = record(run, to, observer);
    if (!recorded) return false;
    recording.runs.push_back(*std::move(recorded));
    return true;
  };
  const RunOptions& options = arguments.options;
  conclude(run_device_code(plan, options.setup_for(arguments.backend, plan, job), options, report, keep),
           options, job, report);
}

Verdict record_all(const RecordArguments& arguments) {
  Reporter reporter(arguments.options.output);
  std::vector<std::string> files;
  reporter.add(attempt("", [&](Report&) {
    arguments.options.check({arguments.backend});
    const std::vector<std::string> found = find_launch_files(arguments.paths);
    check_outputs(arguments.options.output, found, found.size() == 1);
    check_replaceable(arguments.recording);
    files = found;
  }));
  Recording recording{arguments.recording};
  for (const std::string& file : files) {
    if (interruptible_control().cancel == CancelReason::Interrupt) break;
    if (files.size() > 1) reporter.announce(file);
    const Job job{file, files.size() > 1 ? short_name(file, files) : ""};
    reporter.add(attempt(file, [&](Report& report) { record_file(job, arguments, recording, report); }));
  }
  if (files.empty()) return reporter.finish();
  reporter.add(attempt("", [&](Report& report) {
    if (recording.runs.size() < files.size()) {
      report.failures.push_back(
          {{},
           fmt::format("{} was not written, because a file did not run to its end", arguments.recording),
           "",
           std::max(reporter.verdict(), Verdict::Findings)});
      return;
    }
    check_replaceable(recording.path);
    write_recording(recording);
    if (arguments.options.output.json) return;
    fmt::print("wrote {}: {} on {}\n", printable(arguments.recording), counted(files.size(), "launch file"),
               printable(recording.runs.front().device));
  }));
  return reporter.finish();
}

}  // namespace

void add_record(CLI::App& app, Verdict& status) {
  const auto arguments = std::make_shared<RecordArguments>();
  CLI::App& command = add_command(app, "record", kRecordFooter,
                                  "Keep a device's results, to compare with where it is absent");
  add_value(command, "file", "FILE", arguments->paths, "Launch files, or folders of them")->required();
  add_value(command, "--on", "DEVICE", arguments->backend, "opencl[:N], cuda[:N] or emulator")->required();
  add_value(command, "-o,--output", "RECORDING", arguments->recording, "The file to write")->required();
  add_run_flags(command, arguments->options);
  command.callback([arguments, &status] { status = record_all(*arguments); });
}

}  // namespace kernscope::core::cli
