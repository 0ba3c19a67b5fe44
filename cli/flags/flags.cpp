#include "cli/flags/flags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/support/output_guard.hpp"

namespace kernscope::core::cli {

void add_route_flags(CLI::App& command, RouteOptions& options) {
  add_value(command, "--via", "COMMAND", options.via,
            "Start the device's worker through this, as in --via 'ssh gpu-box'");
  add_value(command, "--worker", "PATH", options.worker,
            "The path of kernscope-worker there (default: the same as here)");
}

void add_report_flags(CLI::App& command, OutputOptions& options) {
  command.add_flag("--json", options.json, "Print only the JSON report");
  add_value(command, "--report", "FILE", options.report_file, "Write the JSON report to a file");
  add_value(command, "--junit", "FILE", options.junit_file,
            "Write JUnit XML, with a test case for each file");
  add_value(command, "--sarif", "FILE", options.sarif_file, "Write the findings as SARIF 2.1.0");
}

void add_profile_flags(CLI::App& command, OutputOptions& options) {
  command.add_flag("--profile", options.profile, "Print where the time went: launches, copies and compiling");
  add_value(command, "--trace", "FILE", options.trace_file,
            "Write a timeline for Perfetto, Chrome or the inspector");
}

void add_emulator_flags(CLI::App& command, RunOptions& options) {
  add_value(command, "--checks", "LIST", options.checks,
            "From memory, sync, races and uninit, or all; memory and sync are always on")
      ->capture_default_str();
  command.add_flag("--check-nan", options.check_nan,
                   "Warn where a NaN or an infinity is made from finite values");
  command.add_flag("--strict", options.strict, "Make every warning an error");
  add_value(command, "--suppressions", "FILE", options.suppression_files,
            "Silence the findings that this file lists")
      ->each(note_input)
      ->allow_extra_args(false);
  add_value(command, "--threads", "N", options.threads, "Emulator threads (default: one for each core)")
      ->check(within(1, 1024));
  add_value(command, "--timeout", "SECONDS", options.timeout,
            "Stop a run after this long, and say where it stands");
  add_value(command, "--device", "NAME", options.device,
            "Hold the emulator to this device's or profile's limits");
}

void add_counting_flag(CLI::App& command, RunOptions& options) {
  command.add_flag("--inst-counts", options.counts_operations,
                   "Count operations and memory accesses, by kernel and by line");
}

void add_lane_flags(CLI::App& command, RunOptions& options) {
  add_value(command, "--lanes", "N", options.lanes,
            "Work-items to run side by side: auto (default), 1, 4, 8, 16 or 32");
  command.add_flag("--show-lanes", options.shows_lanes,
                   "Say which parts of a kernel ran in lanes, and why others did not");
}

void add_run_flags(CLI::App& command, RunOptions& options) {
  add_emulator_flags(command, options);
  add_value(command, "--seed", "N", options.seed,
            "Shuffle groups and work-items, repeatably; implies one thread")
      ->check(within(std::int64_t{0}, INT64_MAX));
  add_route_flags(command, options.remote);
  add_report_flags(command, options.output);
  add_profile_flags(command, options.output);
  add_value(command, "--out", "DIR", options.output.buffer_folder,
            "Save each buffer's final contents as DIR/NAME.npy");
}

void add_batch_flags(CLI::App& command, BatchOptions& options, const std::string& files_help) {
  add_value(command, "file", "FILE", options.paths, files_help)->required();
  add_value(command, "-j,--jobs", "N", options.jobs, "Files to work on at once")->check(within(1, 256));
  add_value(command, "--shard", "I/N", options.shard,
            "Take every Nth file, from the Ith on; I counts from 1");
}

void add_view_flags(CLI::App& command, ViewOptions& options) {
  // One string at a time, or a bare "[1,2]" would be read as a list.

  command
      .add_option_function<std::string>(
          "buffer", [&options](const std::string& word) { options.words.push_back(word); },
          "Its name, with any subscripts: 'out[2, 0:64:2]' (default: statistics of all)")
      ->type_name("BUFFER");
  command
      .add_option_function<std::string>(
          "slice", [&options](const std::string& word) { options.words.push_back(word); })
      ->group("");
  add_value(command, "--as", "TYPE", options.element, "Read the same bytes as this type");
  add_value(command, "--shape", "ROWS,COLUMNS", options.shape,
            "Give it other axes before it is sliced; one size may be -1");
  command.add_flag("--all", options.whole, "Print every value, however many");
  command.add_flag("--stats", options.only_statistics, "Print only the statistics");
  command.add_flag("--heat", options.heat, "Draw a heat map in place of the values");
  add_value(command, "--png", "FILE", options.png_file, "Save the heat map as a picture");
  add_value(command, "--scale", "N", options.scale, "The picture's pixels along each value")
      ->check(within(1, 256));
  add_value(command, "--range", "LOW:HIGH", options.range, "The values at the ends of the colour scale");
  add_value(command, "--csv", "FILE", options.csv_file,
            "Save the values; with -, print them and nothing else");
}

void add_inline_launch(CLI::App& command, InlineLaunch& launch) {
  const auto add = [&](const char* flag, auto& value, const char* type, const std::string& help) {
    return add_value(command, flag, type, value, help)->group("Without a launch file");
  };
  add("--kernel", launch.kernel, "NAME", "The kernel, if the source has several");
  add("--global", launch.global, "X[,Y[,Z]]", "Work-items in all");
  add("--grid", launch.grid, "X[,Y[,Z]]", "Groups or blocks, in place of --global");
  add("--local,--block", launch.local, "X[,Y[,Z]]",
      "Work-items in a group, or threads in a block (default: the back end chooses)");
  add("--offset", launch.offset, "X[,Y[,Z]]", "The first global id (OpenCL)");
  add("--shared", launch.shared, "BYTES", "Dynamic shared memory (CUDA)");
  add("--domain", launch.domain, "X,Y,W,H", "Where an IL kernel runs (default: all of o0)");
  add("--options", launch.options, "TEXT", "Compiler options, as in --options='-D TILE=16'");
  add("--arg", launch.arguments, "NAME=VALUE", "One for each parameter")->allow_extra_args(false);
}

void add_oclgrind_flags(CLI::App& command, OclgrindOptions& options) {
  options.reads_variables = true;
  for (const OclgrindFlag& flag : oclgrind_flags()) {
    const std::string names = fmt::format("{}--{}", flag.short_form, flag.name);
    const auto set = [&options, &flag](const std::string& value) {
      options.given[std::string(flag.name)] = value;
    };
    CLI::Option* option = flag.has_value ? command.add_option_function<std::string>(names, set)
                                         : command.add_flag_callback(names, [set] { set("1"); });
    option->group("");
  }
}

ViewOptions parse_view_flags(std::vector<std::string> words) {
  ViewOptions options;
  CLI::App parser;
  parser.set_help_flag();
  add_view_flags(parser, options);
  std::ranges::reverse(words);
  try {
    parser.parse(words);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  return options;
}

}  // namespace kernscope::core::cli
