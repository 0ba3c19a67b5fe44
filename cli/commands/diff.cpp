

#include "library/session/diff/diff.hpp"

#include "cli/commands/commands.hpp"
#include "cli/flags/flags.hpp"
#include "cli/run/launch_files.hpp"
#include "cli/run/monitor.hpp"
#include "cli/run/run_options.hpp"
#include "model/languages/stencil/reference_backend.hpp"
#include "model/support/output_guard.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kDiffFooter =
    R"(A value passes if any one tolerance holds. With none given, integers must be equal, halves within 2 ulp,
floats within 1e-5 and doubles within 1e-12, of the value or of the buffer's largest value (at most 1).
A buffer's own 'tolerance' in the launch file comes before all of these.

Examples:
  kernscope diff matmul.toml --against opencl
  kernscope diff scan.toml --against cuda --via 'ssh gpu-box'
  kernscope diff matmul.toml --on opencl:0 --against opencl:1 --ulp 4
  kernscope diff kernels/ --against h100.ksr --jobs 4 --junit diff.xml)";

struct DiffArguments {
  BatchOptions batch;
  std::string backend = "emulator";
  std::string against;
  RunOptions options;
  std::optional<double> abs;
  std::optional<double> rel;
  std::optional<std::int64_t> ulp;
  bool bits = false;
  bool no_explain = false;
};

std::optional<Tolerance> tolerance_of(const DiffArguments& arguments) {
  if (!arguments.abs && !arguments.rel && !arguments.ulp && !arguments.bits) return std::nullopt;
  const Tolerance tolerance{arguments.abs.value_or(0), arguments.rel.value_or(0),
                            static_cast<std::uint64_t>(arguments.ulp.value_or(0)), arguments.bits};
  if (!(tolerance.abs >= 0) || !(tolerance.rel >= 0) || arguments.ulp.value_or(0) < 0) {
    throw InputError("--abs, --rel and --ulp must be 0 or more");
  }
  return tolerance;
}

class DiffCommand {
 public:
  explicit DiffCommand(const DiffArguments& arguments) : arguments_(arguments), options_(arguments.options) {}

  void prepare() {
    tolerance_ = tolerance_of(arguments_);
    const std::string& against = arguments_.against;
    if (names_recording(against)) {
      options_.check({arguments_.backend});
      recording_ = read_recording(against);
    } else {
      options_.check({arguments_.backend, against});
    }
  }

  void diff_file(const Job& job, Report& report) const {
    const LaunchPlan plan = read_plan_for("diff", job.file);
    const RecordedRun* recorded = recording_ ? &recording_->run_of(plan) : nullptr;
    RunSetup first = options_.setup_for(arguments_.backend, plan, job);
    const bool other_is_here =
        arguments_.against == "emulator" || arguments_.against == stencil::kReferenceName;
    if (recorded == nullptr && !other_is_here) first.options.route = {};
    const FinishedRun ours = run_device_code(plan, first, options_, report);
    conclude(ours, options_, job, report);
    if (!ours.completed) return;

    std::unique_ptr<Reference> reference;
    if (recorded != nullptr) {
      std::ranges::copy(summaries_of(*recorded, plan), std::back_inserter(report.launches));
      reference = recorded_reference(*recorded);
    } else {
      RunSetup second = options_.setup_for(arguments_.against, plan, job);
      second.options.wants_device_code = second.is_emulated();
      FinishedRun theirs = run_plan(plan, second, options_, report);
      if (!theirs.completed) return;
      reference = live_reference(std::move(theirs.run), second);
    }
    Monitor monitor(*first.options.control);
    monitor.show("comparing the results");
    compare_runs(*ours.run, *reference, {ours.setup, tolerance_, !arguments_.no_explain}, report);
  }

 private:
  const DiffArguments& arguments_;
  const RunOptions& options_;
  std::optional<Tolerance> tolerance_;
  std::optional<Recording> recording_;
};

Verdict diff(const DiffArguments& arguments) {
  DiffCommand command(arguments);
  return run_batch(
      arguments.batch, arguments.options.output, [&] { command.prepare(); },
      [&](const Job& job, Report& report) { command.diff_file(job, report); });
}

}  // namespace

void add_diff(CLI::App& app, Verdict& status) {
  const auto arguments = std::make_shared<DiffArguments>();
  CLI::App& command = add_command(
      app, "diff", kDiffFooter,
      "Compare the emulator's results with a device's or a recording's, and explain what differs");
  add_batch_flags(command, arguments->batch, "Launch files, or folders of them");
  add_value(command, "--against", "DEVICE", arguments->against,
            "opencl[:N], cuda[:N], emulator, reference (stencils), or a recording")
      ->required()
      ->each(note_input);
  add_value(command, "--on", "BACKEND", arguments->backend,
            "The first side: emulator, opencl[:N], cuda[:N] or reference (stencils)")
      ->capture_default_str();
  CLI::Option* bits = command.add_flag("--bits", arguments->bits, "Demand identical bits");
  add_value(command, "--abs", "X", arguments->abs, "Allow this absolute error")->excludes(bits);
  add_value(command, "--rel", "X", arguments->rel, "Allow this error relative to the value of --against")
      ->excludes(bits);
  add_value(command, "--ulp", "N", arguments->ulp, "Allow this many units in the last place")->excludes(bits);
  command.add_flag("--no-explain", arguments->no_explain,
                   "Do not re-run to find a difference's writer and cause");
  add_run_flags(command, arguments->options);
  command.callback([arguments, &status] { status = diff(*arguments); });
}

}  // namespace kernscope::core::cli
