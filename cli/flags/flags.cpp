#include "cli/flags/flags.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>

#include "model/support/output_guard.hpp"

namespace kernscope::core::cli {

void add_route_flags(CLI::App& command, RouteOptions& options) {
  command
      .add_option("--via", options.via, "Start the device's worker through this, as in --via 'ssh gpu-box'")
      ->type_name("COMMAND");
  command
      .add_option("--worker", options.worker,
                  "The path of kernscope-worker there (default: the same as here)")
      ->type_name("PATH");
}

void add_report_flags(CLI::App& command, OutputOptions& options) {
  command.add_flag("--json", options.json, "Print only the JSON report");
  command.add_option("--report", options.report_file, "Write the JSON report to a file")->type_name("FILE");
  command.add_option("--junit", options.junit_file, "Write JUnit XML, with a test case for each file")
      ->type_name("FILE");
  command.add_option("--sarif", options.sarif_file, "Write the findings as SARIF 2.1.0")->type_name("FILE");
}

void add_profile_flags(CLI::App& command, OutputOptions& options) {
  command.add_flag("--profile", options.profile, "Print where the time went: launches, copies and compiling");
  command.add_option("--trace", options.trace_file, "Write a timeline for Perfetto, Chrome or the inspector")
      ->type_name("FILE");
}

void add_emulator_flags(CLI::App& command, RunOptions& options) {
  command
      .add_option("--checks", options.checks,
                  "From memory, sync, races and uninit, or all; memory and sync are always on")
      ->type_name("LIST")
      ->capture_default_str();
  command.add_flag("--check-nan", options.check_nan,
                   "Warn where a NaN or an infinity is made from finite values");
  command.add_flag("--strict", options.strict, "Make every warning an error");
  command
      .add_option("--suppressions", options.suppression_files, "Silence the findings that this file lists")
      ->type_name("FILE")
      ->each(note_input)
      ->allow_extra_args(false);
  command.add_option("--threads", options.threads, "Emulator threads (default: one for each core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  command.add_option("--timeout", options.timeout, "Stop a run after this long, and say where it stands")
      ->type_name("SECONDS");
  command.add_option("--device", options.device, "Hold the emulator to this device's or profile's limits")
      ->type_name("NAME");
}

void add_counting_flag(CLI::App& command, RunOptions& options) {
  command.add_flag("--inst-counts", options.counts_operations,
                   "Count operations and memory accesses, by kernel and by line");
}

void add_lane_flags(CLI::App& command, RunOptions& options) {
  command
      .add_option("--lanes", options.lanes, "Work-items to run side by side: auto (default), 1, 4, 8 or 16")
      ->type_name("N");
  command.add_flag("--show-lanes", options.shows_lanes,
                   "Say which parts of a kernel ran in lanes, and why others did not");
}

void add_run_flags(CLI::App& command, RunOptions& options) {
  add_emulator_flags(command, options);
  command.add_option("--seed", options.seed, "Shuffle groups and work-items, repeatably; implies one thread")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{0}, INT64_MAX).description(""));
  add_route_flags(command, options.remote);
  add_report_flags(command, options.output);
  add_profile_flags(command, options.output);
  command
      .add_option("--out", options.output.buffer_folder, "Save each buffer's final contents as DIR/NAME.npy")
      ->type_name("DIR");
}

void add_batch_flags(CLI::App& command, BatchOptions& options, const std::string& files_help) {
  command.add_option("file", options.paths, files_help)->required()->type_name("FILE");
  command.add_option("-j,--jobs", options.jobs, "Files to work on at once")
      ->type_name("N")
      ->check(CLI::Range(1, 256).description(""));
  command.add_option("--shard", options.shard, "Take every Nth file, from the Ith on; I counts from 1")
      ->type_name("I/N");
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
  command.add_option("--as", options.element, "Read the same bytes as this type")->type_name("TYPE");
  command.add_option("--shape", options.shape, "Give it other axes before it is sliced; one size may be -1")
      ->type_name("ROWS,COLUMNS");
  command.add_flag("--all", options.whole, "Print every value, however many");
  command.add_flag("--stats", options.only_statistics, "Print only the statistics");
  command.add_flag("--heat", options.heat, "Draw a heat map in place of the values");
  command.add_option("--png", options.png_file, "Save the heat map as a picture")->type_name("FILE");
  command.add_option("--scale", options.scale, "The picture's pixels along each value")
      ->type_name("N")
      ->check(CLI::Range(1, 256).description(""));
  command.add_option("--range", options.range, "The values at the ends of the colour scale")
      ->type_name("LOW:HIGH");
  command.add_option("--csv", options.csv_file, "Save the values; with -, print them and nothing else")
      ->type_name("FILE");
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
