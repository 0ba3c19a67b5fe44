#pragma once

#include <string>
#include <vector>

#include "model/support/error.hpp"

namespace CLI {
class App;
}

namespace kernscope::core::cli {

/// Parses the command line and carries it out. Returns the exit status.
int run_command(int argc, char** argv);

// Each adds its subcommand, which sets `status` when it runs.
void add_run(CLI::App& app, Verdict& status);
void add_debug(CLI::App& app, Verdict& status);
void add_view(CLI::App& app, Verdict& status);
void add_dap(CLI::App& app, Verdict& status);
void add_completion(CLI::App& app, Verdict& status);
void add_manual(CLI::App& app, Verdict& status);
void add_gui(CLI::App& app, Verdict& status);
void add_diff(CLI::App& app, Verdict& status);
void add_record(CLI::App& app, Verdict& status);
void add_limits(CLI::App& app, Verdict& status);
void add_init(CLI::App& app, Verdict& status);
void add_translate(CLI::App& app, Verdict& status);
void add_devices(CLI::App& app, Verdict& status);
/// `after_dashes` are the words from "--" on, which the parser is not to touch.
void add_exec(CLI::App& app, Verdict& status, const std::vector<std::string>& after_dashes);

}  // namespace kernscope::core::cli
