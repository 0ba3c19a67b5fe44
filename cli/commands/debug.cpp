#include <unistd.h>

#include <iostream>

#include "cli/commands/commands.hpp"
#include "cli/debug/commands.hpp"
#include "cli/debug/line_editor.hpp"
#include "cli/flags/flags.hpp"
#include "cli/output/report_text.hpp"
#include "cli/run/monitor.hpp"
#include "cli/run/run_options.hpp"
#include "model/backend/time_limit.hpp"
#include "model/launch_file/sim_file.hpp"
#include "model/support/files.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

constexpr const char* kPrompt = "(kernscope) ";

constexpr const char* kDebugFooter =
    R"(The commands have gdb's names; 'help' at the prompt lists them. --timeout is for each command.

Examples:
  kernscope debug reduce.toml
  kernscope debug reduce.toml --ex 'break 12 if i == 3000' --ex run
  kernscope debug reduce.toml --batch -x commands.txt
  printf 'run\nbacktrace\ninfo locals\n' | kernscope debug reduce.toml)";

struct DebugArguments {
  std::string file;
  std::vector<std::string> script_files;
  std::vector<std::string> commands;
  bool batch = false;
  RunOptions options;
  InlineLaunch launch;
};

struct ScriptLine {
  std::string text;
  SourceLocation where;
};

std::vector<ScriptLine> read_scripts(const DebugArguments& arguments) {
  std::vector<ScriptLine> lines;
  for (const std::string& file : arguments.script_files) {
    unsigned number = 0;
    for (std::string& text : split(read_text(file), '\n'))
      lines.push_back({std::move(text), {file, ++number}});
  }
  for (const std::string& command : arguments.commands) lines.push_back({command});
  return lines;
}

class Prompt {
 public:
  Prompt(const DebugArguments& arguments, const LaunchPlan& plan)
      : arguments_(arguments),
        options_(arguments.options.setup_for("emulator", plan, {}).options),
        session_(plan, options_, arguments.options.suppressions(),
                 [this](std::string_view text) { write(printable(text), true); }),
        console_(session_, [this](std::string_view text) { write(text, false); }, has_colour(STDOUT_FILENO)) {
    fmt::print(stderr, "{}", printable(session_.build_log()));
    for (const Finding& warning : session_.warnings()) console_.show(warning);
    console_.show_place(true);
    // With nothing running and no terminal, Ctrl-C has nothing to stop but the process.
    std::signal(SIGINT, SIG_DFL);
  }

  Verdict run(const std::vector<ScriptLine>& script) {
    for (const ScriptLine& line : script) run_scripted(line);
    if (!arguments_.batch && ::isatty(STDIN_FILENO) != 0) {
      converse();
    } else if (!arguments_.batch || script.empty()) {
      read_input();
    }
    if (!arguments_.options.output.buffer_folder.empty())
      session_.save(arguments_.options.output.buffer_folder);
    for (const Dump& dump : session_.plan().dumps)
      write(dump_text(dump, session_.read(*find_named(session_.plan().buffers, dump.buffer))), false);
    flush_output();
    if (has_failed_ && arguments_.batch) return Verdict::BadInput;
    return session_.has_seen_error() ? Verdict::Findings : Verdict::Clean;
  }

 private:
  /// Our own text starts on a fresh line, though a kernel's may not have ended its last.
  void write(std::string_view text, bool is_kernels) {
    if (!is_kernels && is_in_line_) std::fputc('\n', stdout);
    std::fwrite(text.data(), 1, text.size(), stdout);
    is_in_line_ = is_kernels && !text.ends_with('\n');
  }

  /// Returns what an empty line would do next.
  std::string run_line(const ScriptLine& line) {
    std::string repeat;
    const Report report = attempt("", [&](Report&) {
      options_.control->cancel = CancelReason::None;
      const TimeLimit limit(*options_.control, arguments_.options.timeout, CancelReason::Interrupt);
      const RepeatedInterrupts interrupts;
      repeat = blame(line.where, [&] { return execute(console_, line.text); });
    });
    write("", false);
    flush_output();
    print_failures(report);
    has_failed_ |= !report.failures.empty();
    return repeat;
  }

  void run_scripted(const ScriptLine& line) {
    const std::string_view text = trimmed(line.text);
    if (console_.has_quit || text.empty() || text.starts_with('#')) return;
    console_.say("{}{}", kPrompt, text);
    std::fflush(stdout);
    run_line(line);
  }

  void read_input() {
    for (std::string text; !console_.has_quit && std::getline(std::cin, text);)
      run_scripted({decoded_or_same(text)});
  }

  void converse() {
    if (console_.has_quit) return;
    console_.say("Try 'start', 'break LINE' or 'run'; 'help' lists the commands.");
    const RepeatedInterrupts interrupts;
    LineEditor editor(kPrompt, [this](std::string_view line, std::size_t start) {
      return completions(console_, line, start);
    });
    for (std::string repeat; !console_.has_quit;) {
      const std::optional<std::string> line = editor.read();
      if (!line) console_.say("quit");
      repeat = run_line({line == "" ? repeat : line.value_or("quit")});
    }
  }

  const DebugArguments& arguments_;
  BackendOptions options_;
  DebugSession session_;
  Console console_;
  bool is_in_line_ = false;
  bool has_failed_ = false;
};

Verdict debug_file(DebugArguments& arguments) {
  Verdict verdict = Verdict::Clean;
  const Report report = attempt(arguments.file, [&](Report&) {
    arguments.options.oclgrind.apply(arguments.options, {"interactive"});
    arguments.options.check({"emulator"});
    const std::vector<ScriptLine> script = read_scripts(arguments);
    verdict = Prompt(arguments, read_plan(arguments.file, arguments.launch, arguments.options.oclgrind))
                  .run(script);
  });
  print_failures(report);
  return std::max(verdict, report.verdict());
}

}  // namespace

void add_debug(CLI::App& app, Verdict& status) {
  const auto arguments = std::make_shared<DebugArguments>();
  CLI::App& command =
      add_command(app, "debug", kDebugFooter, "Step through any work-item, forwards and backwards");
  add_value(command, "file", "FILE", arguments->file, "A launch file or a kernel source")->required();
  add_value(command, "-x,--command", "FILE", arguments->script_files, "Run this file's commands first")
      ->allow_extra_args(false);

  add_value(command, "-e,--ex", "COMMAND", arguments->commands, "Run this command, after those files")
      ->allow_extra_args(false);
  command.add_flag("--batch", arguments->batch,
                   "Leave after the scripts, with status 2 if a command has failed");
  add_emulator_flags(command, arguments->options);
  add_oclgrind_flags(command, arguments->options.oclgrind);
  add_value(command, "--out", "DIR", arguments->options.output.buffer_folder,
            "On leaving, save each buffer as DIR/NAME.npy");
  add_inline_launch(command, arguments->launch);
  command.callback([arguments, &status] { status = debug_file(*arguments); });
}

}  // namespace kernscope::core::cli
