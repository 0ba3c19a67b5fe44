#include "cli/commands/commands.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  kernscope init saxpy.cl                        write a launch file, saxpy.toml
  kernscope run saxpy.toml                       run it in the emulator, with every check
  kernscope exec -- ./app                        check an unmodified OpenCL or CUDA program
  kernscope debug saxpy.toml                     step through any work-item, forwards and backwards
  kernscope view saxpy.toml y --heat             look at a buffer
  kernscope gui saxpy.toml                       do all this in a window
  kernscope diff saxpy.toml --against opencl     compare the emulator with a real device
  kernscope limits saxpy.toml --device h100      check its sizes against a device that you do not have

Exit status: 0 clean, 1 errors found, 2 bad input, 3 a back end is missing or failed.)";

std::string usage_error(CLI::App& app, const CLI::ParseError& error, const std::vector<std::string>& words) {
  const auto chosen = app.get_subcommands();
  if (!chosen.empty())
    return fmt::format("{}\nSee 'kernscope {} --help'.", error.what(), chosen.front()->get_name());
  const auto commands = mapped(app.get_subcommands({}), &CLI::App::get_name);
  if (words.empty()) return "a command is needed\n\n" + app.help();
  return unknown_name("command", words.front(), commands) + "\nSee 'kernscope --help'.";
}

}  // namespace

int run_command(int argc, char** argv) {
  CLI::App app("Runs GPU kernels in a checked emulator, and compares them with real devices.", "kernscope");
  app.set_version_flag("--version", "kernscope " KERNSCOPE_VERSION);
  app.require_subcommand(1);
  Verdict status = Verdict::Clean;
  add_run(app, status);
  const bool is_exec = argc > 1 && std::string_view(argv[1]) == "exec";
  char** const dashes = is_exec ? std::find(argv, argv + argc, std::string_view("--")) : argv + argc;
  add_exec(app, status, {dashes, argv + argc});
  for (const auto add : {add_debug, add_view, add_gui, add_diff, add_record, add_limits, add_init,
                         add_translate, add_devices, add_dap, add_completion, add_manual})
    add(app, status);
  app.footer(kFooter);  // Last, or the subcommands would inherit it.
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    fmt::print(stderr, "kernscope: error: {}\n", printable(usage_error(app, error, {argv + 1, argv + argc})));
    status = Verdict::BadInput;
  }
  return static_cast<int>(status);
}

}  // namespace kernscope::core::cli
