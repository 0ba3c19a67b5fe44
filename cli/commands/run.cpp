
#include "cli/commands/commands.hpp"
#include "cli/flags/flags.hpp"
#include "cli/run/run_options.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kRunFooter = R"(Values for --arg:
  2.5   1,2,3,4           a scalar or a vector
  x.npy                   a buffer read from a file
  float[1024]             a never-written buffer; float[32,32] has two axes
  float[1024]:fill=0      one with contents; also :iota, :iota=1, :random, :random=SEED and :file=x.bin
  local:1024   null       local memory in bytes; a null pointer
  struct:float=0.5,int=3  a struct, field by field; bytes:HEX gives its bytes
  sampler:clamp,linear    a sampler; an image is a buffer of pixels, such as float4[32,32]

Examples:
  kernscope run reduce.toml
  kernscope run reduce.toml --on opencl --out results
  kernscope run reduce.toml --checks memory --timeout 10 --json
  kernscope run kernels/ --device h100 --jobs 4 --shard 1/2 --junit run.xml --sarif run.sarif
  kernscope run saxpy.cl --global 1024 --local 64 --arg a=2.5 --arg x=x.npy --arg 'y=float[1024]:fill=1'
  kernscope run sum.cu --kernel 'sum<float, 64>' --grid 4 --block 64 --arg in=x.npy --arg 'out=float[4]')";

struct RunArguments {
  BatchOptions batch;
  std::string backend = "emulator";
  RunOptions options;
  InlineLaunch launch;
};

Verdict run_files(RunArguments& arguments) {
  RunOptions& options = arguments.options;
  const auto run_file = [&](const Job& job, Report& report) {
    const LaunchPlan plan = read_plan(job.file, arguments.launch, options.oclgrind);
    conclude(run_plan(plan, options.setup_for(arguments.backend, plan, job), options, report), options, job,
             report);
  };
  const auto prepare = [&] {
    options.oclgrind.apply(options);
    options.check({arguments.backend});
  };
  return run_batch(arguments.batch, options.output, prepare, run_file);
}

}  // namespace

void add_run(CLI::App& app, Verdict& status) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App& command =
      add_command(app, "run", kRunFooter, "Run launch files, or one kernel, on the emulator or a device");
  add_batch_flags(
      command, arguments->batch,
      "Launch files (.toml or .sim), folders of them, or a source (.cl, .cu, .ptx, .stencil or .il)");
  add_value(command, "--on", "BACKEND", arguments->backend,
            "emulator, opencl[:N], cuda[:N] or reference (stencils)")
      ->capture_default_str();
  add_run_flags(command, arguments->options);
  add_counting_flag(command, arguments->options);
  add_lane_flags(command, arguments->options);
  add_oclgrind_flags(command, arguments->options.oclgrind);
  add_inline_launch(command, arguments->launch);
  command.callback([arguments, &status] { status = run_files(*arguments); });
}

}  // namespace kernscope::core::cli
