#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kEnding = R"(.SH ENVIRONMENT
.TP
.B KERNSCOPE_CACHE_DIR
The code cache. Empty turns it off.
.TP
.B KERNSCOPE_NVRTC
The path of libnvrtc.so, which CUDA C++ needs.
.TP
.B KERNSCOPE_WORKER
The path of kernscope\-worker.
.TP
.B NO_COLOR
Turns colour off.
.SH SEE ALSO
The manual is in share/doc/kernscope, under the folder that Kernscope was installed to.
)";

/// As lines of roff's running text.
std::string escaped(std::string_view text) {
  std::string result = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': result += "\\e"; break;
      case '-': result += "\\-"; break;
      case '\'': result += "\\(aq"; break;
      case '\n': result += "\n\\&"; break;
      default: result += letter;
    }
  }
  return result + '\n';
}

/// Indented lines are examples, which keep their breaks.
std::string footer_of(const CLI::App& command) {
  std::string text = ".PP\n";
  for (const std::string& line : split(command.get_footer(), '\n')) {
    if (line.empty()) {
      text += ".PP\n";
    } else {
      text += line.starts_with(' ') ? ".nf\n" + escaped(line) + ".fi\n" : escaped(line);
    }
  }
  return text;
}

std::string section_of(const CLI::App& command) {
  std::string text = fmt::format(".SS {}\n{}", command.get_name(), escaped(command.get_description() + '.'));
  for (const CLI::Option* option : command.get_options()) {
    if (option->check_lname("help") || option->get_group().empty()) continue;
    const std::string type = option->get_type_name();
    const std::string usage = option->get_positional() ? type : option->get_name(false, true) + ' ' + type;
    text += ".TP\n.B " + escaped(trimmed(usage)) + escaped(option->get_description());
  }
  return text + footer_of(command);
}

std::string manual_of(const CLI::App& app) {
  std::string text = fmt::format(
      ".TH KERNSCOPE 1 \"\" \"Kernscope {}\" \"User Commands\"\n"
      ".SH NAME\nkernscope \\- emulate, check and debug GPU kernels\n"
      ".SH SYNOPSIS\n.B kernscope\n.I COMMAND\n.RI [ OPTION ]...\n.RI [ FILE ]...\n"
      ".SH DESCRIPTION\n{}{}.SH COMMANDS\n",
      KERNSCOPE_VERSION, escaped(app.get_description()), footer_of(app));
  for (const CLI::App* command : app.get_subcommands({})) text += section_of(*command);
  return text + kEnding;
}

}  // namespace

void add_manual(CLI::App& app, Verdict& /*status*/) {
  CLI::App& command = *app.add_subcommand("manual", "Print the man page");
  command.footer("Examples:\n  kernscope manual | man -l -");
  command.callback([&app] { fmt::print("{}", manual_of(std::as_const(app))); });
}

}  // namespace kernscope::core::cli
