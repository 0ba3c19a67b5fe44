#include "cli/run_options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/monitor.hpp"
#include "library/backends.hpp"
#include "library/time_limit.hpp"
#include "model/text.hpp"

namespace kernscope::cli {

void RunOptions::add_to(CLI::App& command) {
  command
      .add_option("--checks", checks,
                  "From memory, sync, races and uninit, or all; memory and sync are always on")
      ->type_name("LIST")
      ->capture_default_str();
  command.add_flag("--check-nan", check_nan, "Warn where a NaN or an infinity is made from finite values");
  command.add_option("--seed", seed, "Shuffle groups and work-items, repeatably; implies one thread")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{0}, INT64_MAX).description(""));
  command.add_option("--suppressions", suppression_files, "Silence the findings that this file lists")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command.add_option("--threads", threads, "Emulator threads (default: one for each core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  command.add_option("--timeout", timeout, "Stop a run after this long, and say where it stands")
      ->type_name("SECONDS");
  command.add_flag("--json", output.json, "Print only the JSON report");
  command.add_option("--report", output.report_file, "Write the JSON report to a file")->type_name("FILE");
  command.add_option("--out", out_folder, "Save each buffer's final contents as DIR/NAME.npy")
      ->type_name("DIR");
}

FinishedRun run_plan(const LaunchPlan& plan, const std::string& backend, const RunOptions& options,
                     Report& report) {
  if (options.timeout && !(*options.timeout > 0))
    throw InputError("--timeout needs a number of seconds above 0");
  RunControl& control = interruptible_control();
  BackendOptions settings{.checks = parse_checks(options.checks),
                          .threads = options.threads,
                          .seed = options.seed,
                          .control = &control};
  settings.checks.nan = options.check_nan;
  Suppressions suppressions;
  for (const std::string& file : options.suppression_files) suppressions.read(file);
  const TimeLimit limit(control, options.timeout);
  Monitor monitor(control);
  monitor.show("compiling " + plan.source.path.filename().string());
  auto run = std::make_unique<PlanRun>(plan, open_backend(backend, settings), std::move(suppressions));
  fmt::print(stderr, "{}", printable(run->build_log()));
  monitor.show("filling the buffers");
  const bool completed = run->run(report, [&](std::size_t launch, std::uint64_t repeat) {
    const std::string which =
        plan.launches.size() > 1 ? fmt::format(" ({} of {})", launch + 1, plan.launches.size()) : "";
    monitor.show(fmt::format("running {}{} on {}", run->kernel_name(launch), which, run->device_name()),
                 repeat, plan.launches[launch].repeat);
  });
  return {std::move(run), completed};
}

void conclude(const FinishedRun& finished, const RunOptions& options, Report& report) {
  if (finished.completed) finished.run->check_expectations(report);
  if (!options.out_folder.empty()) finished.run->save(options.out_folder);
}

}  // namespace kernscope::cli
