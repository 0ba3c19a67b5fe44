#include <CLI/CLI.hpp>

#include "cli/run_options.hpp"
#include "model/inline_launch.hpp"
#include "model/launch_file.hpp"

namespace kernscope::cli {
namespace {

constexpr const char* kFooter = R"(Values for --arg:
  2.5   1,2,3,4           a scalar or a vector
  x.npy                   a buffer read from a file
  float[1024]             a never-written buffer; float[32,32] has two axes
  float[1024]:fill=0      one with contents; also :iota, :iota=1, :random, :random=SEED and :file=x.bin
  local:1024   null       local memory in bytes; a null pointer

Examples:
  kernscope run reduce.toml
  kernscope run reduce.toml --on opencl --out results
  kernscope run reduce.toml --checks memory --timeout 10 --json
  kernscope run kernels/ --device h100 --jobs 4 --shard 1/2 --junit run.xml --sarif run.sarif
  kernscope run saxpy.cl --global 1024 --local 64 --arg a=2.5 --arg x=x.npy --arg 'y=float[1024]:fill=1'
  kernscope run sum.cu --kernel 'sum<float, 64>' --grid 4 --block 64 --arg in=x.npy --arg 'out=float[4]')";

struct Arguments {
  BatchOptions batch;
  std::string backend = "emulator";
  RunOptions options;
  InlineLaunch launch;
};

LaunchPlan read_plan(const std::string& file, const Arguments& arguments) {
  if (is_kernel_source(file)) return make_plan(file, arguments.launch);
  if (arguments.launch != InlineLaunch{}) {
    throw InputError(
        "--kernel, --global, --grid, --local, --block, --offset, --shared, --options and --arg go with a "
        "kernel source; " +
        file + " is read as a launch file, which has its own");
  }
  return read_launch_file(file);
}

Verdict run(const Arguments& arguments) {
  const RunOptions& options = arguments.options;
  const auto run_file = [&](const Job& job, Report& report) {
    const LaunchPlan plan = read_plan(job.file, arguments);
    conclude(run_plan(plan, options.setup_for(arguments.backend, plan, job), options, report), options, job,
             report);
  };
  return run_batch(arguments.batch, options.output, [&] { options.check({arguments.backend}); }, run_file);
}

void add_inline_launch(CLI::App& command, InlineLaunch& launch) {
  const auto add = [&](const std::string& flag, auto& value, const std::string& type,
                       const std::string& help) {
    return command.add_option(flag, value, help)->type_name(type)->group("Without a launch file");
  };
  add("--kernel", launch.kernel, "NAME", "The kernel, if the source has several");
  add("--global", launch.global, "X[,Y[,Z]]", "Work-items in all");
  add("--grid", launch.grid, "X[,Y[,Z]]", "Groups or blocks, in place of --global");
  add("--local,--block", launch.local, "X[,Y[,Z]]",
      "Work-items in a group, or threads in a block (default: the back end chooses)");
  add("--offset", launch.offset, "X[,Y[,Z]]", "The first global id (OpenCL)");
  add("--shared", launch.shared, "BYTES", "Dynamic shared memory (CUDA)");
  add("--options", launch.options, "TEXT", "Compiler options, as in --options='-D TILE=16'");
  add("--arg", launch.arguments, "NAME=VALUE", "One for each parameter")->allow_extra_args(false);
}

}  // namespace

void add_run(CLI::App& app, Verdict& status) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("run", "Run launch files, or one kernel, on the emulator or a device");
  arguments->batch.add_to(command,
                          "Launch files (.toml), folders of them, or a kernel source (.cl, .cu or .ptx)");
  command.add_option("--on", arguments->backend, "emulator, opencl[:N] or cuda[:N]")
      ->type_name("BACKEND")
      ->capture_default_str();
  arguments->options.add_to(command);
  add_inline_launch(command, arguments->launch);
  command.footer(kFooter);
  command.callback([arguments, &status] { status = run(*arguments); });
}

}  // namespace kernscope::cli
