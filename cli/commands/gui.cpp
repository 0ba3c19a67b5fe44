#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands/commands.hpp"
#include "cli/flags/flags.hpp"
#include "cli/output/report_text.hpp"
#include "model/support/files.hpp"

namespace kernscope::core::cli {
namespace {

/// The inspector is a program of its own, so that this one needs neither Qt nor a display.
Verdict start_inspector(const std::string& file) {
  std::error_code ignored;
  if (!file.empty() && !std::filesystem::is_regular_file(file, ignored)) {
    print_failures({.failures = {{{}, fmt::format("there is no file {}", file)}}});
    return Verdict::BadInput;
  }
  const std::filesystem::path program =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / "kernscope-gui";
  // A full path cannot be taken for an option.
  const std::filesystem::path path = std::filesystem::absolute(file, ignored);
  ::execl(program.c_str(), program.c_str(), file.empty() ? nullptr : path.c_str(), nullptr);
  print_failures({.failures = {{{},
                                fmt::format("cannot start {}: {}; it is built where Qt 6 is installed",
                                            program.string(), last_system_error())}}});
  return Verdict::BackendFailed;
}

}  // namespace

void add_gui(CLI::App& app, Verdict& status) {
  const auto file = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("gui", "Open the inspector");
  add_value(command, "file", "FILE", *file,
            "A launch file, a kernel source or a .json trace (default: the start page)");
  command.footer("Examples:\n  kernscope gui\n  kernscope gui reduce.toml\n  kernscope gui saxpy.cl");
  command.callback([file, &status] { status = start_inspector(*file); });
}

}  // namespace kernscope::core::cli
