#include "cli/run/run_options.hpp"

#include <fmt/format.h>

#include "cli/run/monitor.hpp"
#include "library/session/run/backends.hpp"
#include "library/session/run/named_devices.hpp"
#include "model/backend/time_limit.hpp"
#include "model/languages/stencil/reference_backend.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/launch_file/sim_file.hpp"
#include "model/support/cores.hpp"

namespace kernscope::core::cli {

WorkerRoute RouteOptions::route() const {
  WorkerRoute result{split_words(via.value_or("")), worker};
  if (via && result.via.empty()) throw InputError("--via needs a command, such as 'ssh gpu-box'");
  return result;
}

Suppressions RunOptions::suppressions() const {
  Suppressions rules;
  for (const std::string& file : suppression_files) rules.read(file);
  return rules;
}

Checks RunOptions::chosen_checks() const {
  Checks chosen = parse_checks(checks);
  chosen.nan = check_nan;
  chosen.strict = strict;
  return chosen;
}

void RunOptions::check(const std::vector<std::string>& backends) const {
  if (timeout && !(*timeout > 0)) throw InputError("--timeout needs a number of seconds above 0");
  parse_checks(checks);
  const std::size_t devices = std::ranges::count_if(
      backends, [](const std::string& name) { return api_of_backend(name).has_value(); });
  if (!device.empty() && devices == backends.size())
    throw InputError(
        "--device sets the emulator's limits, but the emulator is not used here; a device has its own");
  if (counts_operations && devices == backends.size())
    throw InputError("only the emulator counts operations, but it is not used here");
  if ((lanes || shows_lanes) && devices == backends.size())
    throw InputError("only the emulator has lanes to set or show, but it is not used here");
  if (lanes) parse_lanes(*lanes, "--lanes");
  if (!device.empty() && !is_backend_name(device)) find_profile(device);
  const std::size_t references = std::ranges::count(backends, stencil::kReferenceName);
  if (!remote.route().via.empty() && devices == references && !is_backend_name(device))
    throw InputError("--via leads to a device, but the emulator always runs here; name the device with --on");
}

RunSetup RunOptions::setup_for(const std::string& backend, const LaunchPlan& plan, const Job& job) const {
  BackendOptions settings{.checks = chosen_checks(),
                          .threads = threads,
                          .seed = seed,
                          .control = &interruptible_control(),
                          .route = remote.route(),
                          .counts_operations = counts_operations,
                          .shows_lanes = shows_lanes};
  if (lanes) settings.lanes = parse_lanes(*lanes, "--lanes");
  if (threads == 0 && !seed && job.peers > 1) settings.threads = std::max(available_cores() / job.peers, 1U);
  if (!device.empty() && backend == "emulator")
    settings.limits = limits_for(find_profile(device, settings), api_of(plan.source.path));
  if (oclgrind.has_limits() && backend == "emulator" && api_of(plan.source.path) == Api::OpenCL)
    settings.limits =
        oclgrind.limited(settings.limits ? *settings.limits : open_backend(backend)->device().limits);
  return {backend, settings, timeout};
}

bool names_recording(const std::string& name) {
  std::error_code ignored;
  return !is_backend_name(name) &&
         (name.find_first_of("./") != std::string::npos || std::filesystem::exists(name, ignored));
}

LaunchPlan read_plan(const std::string& file, const InlineLaunch& launch, const OclgrindOptions& oclgrind) {
  if (!is_kernel_source(file) && launch != InlineLaunch{}) {
    throw InputError(fmt::format(
        "--kernel, --global, --grid, --local, --block, --offset, --shared, --domain, --options and "
        "--arg go with a kernel source; {} is read as a launch file, which has its own",
        file));
  }
  const std::string more_options = oclgrind.value_of("build-options");
  if (is_sim_file(file)) return read_sim_file(file, more_options, read_signatures);
  LaunchPlan plan = is_kernel_source(file) ? make_plan(file, launch) : read_launch_file(file);
  if (!more_options.empty() && language_of(plan.source.path) == Language::OpenclC) {
    plan.source.options += ' ' + more_options;
    for (ProgramSource& other : plan.source.linked) other.options += ' ' + more_options;
  }
  return plan;
}

FinishedRun run_plan(const LaunchPlan& plan, const RunSetup& setup, const RunOptions& options, Report& report,
                     const Driver& driver) {
  RunControl& control = *setup.options.control;
  Suppressions suppressions = options.suppressions();
  const TimeLimit limit(control, setup.timeout);
  Monitor monitor(control);
  monitor.show("compiling " + plan.source.path.filename().string());
  auto run =
      std::make_unique<PlanRun>(plan, open_backend(setup.backend, setup.options), std::move(suppressions),
                                options.output.wants_timeline() ? &event_log() : nullptr);
  run->set_strict(options.strict);
  // A second run, of the device's code, has the same log and findings.
  if (!setup.options.wants_device_code) {
    fmt::print(stderr, "{}", printable(run->build_log()));
    run->set_listener([&](const Finding& finding) { monitor.announce(finding); });
  }
  monitor.show("filling the buffers");
  const bool completed = driver(*run, report, [&](std::size_t launch, std::uint64_t repeat) {
    const std::string which =
        plan.launches.size() > 1 ? fmt::format(" ({} of {})", launch + 1, plan.launches.size()) : "";
    monitor.show(fmt::format("running {}{} on {}", run->kernel_name(launch), which, run->device().name),
                 repeat, plan.launches[launch].repeat);
  });
  run->set_listener({});
  return {std::move(run), completed, setup};
}

FinishedRun run_device_code(const LaunchPlan& plan, const RunSetup& setup, const RunOptions& options,
                            Report& report, const Driver& driver) {
  FinishedRun finished;
  setup.run_device_code(plan, report, [&](const RunSetup& chosen, Report& own, bool is_last) {
    finished = {};
    finished = run_plan(plan, chosen, options, own, is_last ? driver : &PlanRun::run);
    return finished.completed;
  });
  return finished;
}

namespace {

/// The code that is checked may round otherwise than a GPU's, so where it alone is blamed, the GPU's decides.
void check_expectations(const FinishedRun& finished, const RunOptions& options, Report& report) {
  Report first;
  finished.run->check_expectations(first);
  if (!first.findings.empty() && !finished.run->runs_device_code() && report.count(Severity::Error) == 0) {
    RunSetup setup = finished.setup;
    setup.options.wants_device_code = true;
    Report ignored;
    if (const FinishedRun again = run_plan(finished.run->plan(), setup, options, ignored); again.completed) {
      again.run->check_expectations(report);
      return;
    }
  }
  std::ranges::move(first.findings, std::back_inserter(report.findings));
  std::ranges::move(first.silenced, std::back_inserter(report.silenced));
}

}  // namespace

void conclude(const FinishedRun& finished, const RunOptions& options, const Job& job, Report& report) {
  if (finished.completed) check_expectations(finished, options, report);
  const LaunchPlan& plan = finished.run->plan();
  for (const Dump& dump : plan.dumps) {
    if (finished.completed && !options.output.json)
      fmt::print("{}", dump_text(dump, finished.run->read(*find_named(plan.buffers, dump.buffer))));
  }
  std::fflush(stdout);
  if (!options.output.buffer_folder.empty()) finished.run->save(options.output.buffer_folder / job.subfolder);
}

}  // namespace kernscope::core::cli
