#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/monitor.hpp"
#include "cli/run_options.hpp"
#include "library/backends.hpp"
#include "library/diff.hpp"
#include "model/launch_file.hpp"
#include "model/text.hpp"

namespace kernscope::cli {
namespace {

constexpr const char* kFooter =
    R"(A value passes if any one tolerance holds. With none given, integers must be equal, halves within 2 ulp,
floats within 1e-5 and doubles within 1e-12, of the value or of the buffer's largest value (at most 1).

Examples:
  kernscope diff matmul.toml --against opencl
  kernscope diff scan.toml --against cuda
  kernscope diff tests/*.toml --against opencl:1 --ulp 4 --report diff.json)";

struct Arguments {
  std::vector<std::string> files;
  std::string against;
  RunOptions options;
  std::optional<double> abs;
  std::optional<double> rel;
  std::optional<std::int64_t> ulp;
  bool bits = false;
};

std::optional<Tolerance> tolerance_of(const Arguments& arguments) {
  if (!arguments.abs && !arguments.rel && !arguments.ulp && !arguments.bits) return std::nullopt;
  const Tolerance tolerance{arguments.abs.value_or(0), arguments.rel.value_or(0),
                            static_cast<std::uint64_t>(arguments.ulp.value_or(0)), arguments.bits};
  if (!(tolerance.abs >= 0) || !(tolerance.rel >= 0) || arguments.ulp.value_or(0) < 0) {
    throw InputError("--abs, --rel and --ulp must be 0 or more");
  }
  return tolerance;
}

void diff_file(const std::string& file, const Arguments& arguments, Report& report) {
  const std::optional<Tolerance> tolerance = tolerance_of(arguments);
  check_backend_name(arguments.against);
  if (is_kernel_source(file)) {
    throw InputError(fmt::format("diff takes launch files; write one with 'kernscope init {}'", file));
  }
  if (arguments.files.size() > 1 && !arguments.options.out_folder.empty()) {
    throw InputError("--out takes the buffers of one launch file, but several are given");
  }
  const LaunchPlan plan = read_launch_file(file);
  const FinishedRun ours = run_plan(plan, "emulator", arguments.options, report);
  conclude(ours, arguments.options, report);
  if (!ours.completed) return;
  const FinishedRun theirs = run_plan(plan, arguments.against, arguments.options, report);
  if (theirs.completed) compare_runs(*ours.run, *theirs.run, tolerance, report);
}

ExitStatus diff(const Arguments& arguments) {
  Reporter reporter(arguments.options.output);
  for (const std::string& file : arguments.files) {
    if (interruptible_control().stop == StopReason::Interrupt) break;
    if (arguments.files.size() > 1 && !arguments.options.output.json) fmt::print("== {}\n", printable(file));
    reporter.attempt([&](Report& report) { diff_file(file, arguments, report); });
  }
  return reporter.finish();
}

}  // namespace

void add_diff(CLI::App& app, ExitStatus& status) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand(
      "diff", "Run launch files in the emulator and on a device, and compare the buffers");
  command.add_option("files", arguments->files, "Launch files")->required()->type_name("FILE");
  command.add_option("--against", arguments->against, "opencl[:N] or cuda[:N]")
      ->required()
      ->type_name("DEVICE");
  CLI::Option* bits = command.add_flag("--bits", arguments->bits, "Demand identical bits");
  command.add_option("--abs", arguments->abs, "Allow this absolute error")->type_name("X")->excludes(bits);
  command.add_option("--rel", arguments->rel, "Allow this error relative to the device's value")
      ->type_name("X")
      ->excludes(bits);
  command.add_option("--ulp", arguments->ulp, "Allow this many units in the last place")
      ->type_name("N")
      ->excludes(bits);
  arguments->options.add_to(command);
  command.footer(kFooter);
  command.callback([arguments, &status] { status = diff(*arguments); });
}

}  // namespace kernscope::cli
