
#include "cli/commands/commands.hpp"
#include "cli/flags/flags.hpp"
#include "cli/run/launch_files.hpp"
#include "cli/run/monitor.hpp"
#include "cli/run/run_options.hpp"
#include "library/session/run/backends.hpp"
#include "library/session/run/named_devices.hpp"
#include "library/session/run/plan_limits.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kLimitsFooter =
    R"(A device is opencl[:N] or cuda[:N], a profile that 'kernscope devices' lists, a profile's .toml file, or all.

Examples:
  kernscope limits matmul.toml --device h100
  kernscope limits kernels/ --device sm_75 --device cuda
  kernscope limits matmul.toml --device all)";

struct LimitsArguments {
  BatchOptions batch;
  std::vector<std::string> devices;
  RouteOptions route;
  OutputOptions output;
};

Verdict check(const LimitsArguments& arguments) {
  OutputOptions output = arguments.output;
  output.only_broken_limits = std::ranges::count(arguments.devices, "all") != 0;
  BackendOptions options{.control = &interruptible_control()};
  const auto prepare = [&] {
    options.route = arguments.route.route();
    for (const std::string& device : arguments.devices) {
      if (device != "all" && !is_backend_name(device)) find_profile(device);
    }
  };
  return run_batch(arguments.batch, output, prepare, [&](const Job& job, Report& report) {
    check_plan_limits(read_plan_for("limits", job.file), arguments.devices, options, report);
  });
}

}  // namespace

void add_limits(CLI::App& app, Verdict& status) {
  const auto arguments = std::make_shared<LimitsArguments>();
  CLI::App& command = add_command(app, "limits", kLimitsFooter,
                                  "Check launches against a device's limits, without running them");
  add_batch_flags(command, arguments->batch, "Launch files, or folders of them");
  add_value(command, "--device", "NAME", arguments->devices,
            "A live device, a profile, or all; may be repeated")
      ->required()
      ->allow_extra_args(false);
  add_route_flags(command, arguments->route);
  add_report_flags(command, arguments->output);
  command.callback([arguments, &status] { status = check(*arguments); });
}

}  // namespace kernscope::core::cli
