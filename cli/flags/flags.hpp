#pragma once

#include <CLI/CLI.hpp>

#include "cli/run/run_options.hpp"
#include "cli/run/view_options.hpp"

namespace kernscope::core::cli {

// The flags that several commands share. CLI11 is slow to compile, so only this folder and commands/ see it.

inline CLI::App& add_command(CLI::App& app, const char* name, const char* footer, const char* summary) {
  return *app.add_subcommand(name, summary)->footer(footer);
}

/// An option with a value, which the help calls `placeholder`.
template <class Value>
CLI::Option* add_value(CLI::App& command, const char* names, const char* placeholder, Value& value,
                       const std::string& help) {
  return command.add_option(names, value, help)->type_name(placeholder);
}

/// A check of a number that stays out of the help.
template <class Number>
CLI::Validator within(Number least, Number most) {
  return CLI::Range(least, most).description("");
}

void add_route_flags(CLI::App& command, RouteOptions& options);
void add_report_flags(CLI::App& command, OutputOptions& options);
void add_profile_flags(CLI::App& command, OutputOptions& options);
/// Only those that say how the emulator runs and checks.
void add_emulator_flags(CLI::App& command, RunOptions& options);
void add_counting_flag(CLI::App& command, RunOptions& options);
void add_lane_flags(CLI::App& command, RunOptions& options);
void add_run_flags(CLI::App& command, RunOptions& options);
void add_batch_flags(CLI::App& command, BatchOptions& options, const std::string& files_help);
void add_view_flags(CLI::App& command, ViewOptions& options);
/// The options that stand in for a launch file.
void add_inline_launch(CLI::App& command, InlineLaunch& launch);
void add_oclgrind_flags(CLI::App& command, OclgrindOptions& options);

/// For the debugger's prompt. Throws InputError.
ViewOptions parse_view_flags(std::vector<std::string> words);

}  // namespace kernscope::core::cli
