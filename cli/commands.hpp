#pragma once

#include <cstdint>

namespace CLI {
class App;
}

namespace kernscope::cli {

/// Ordered so that the worse of two is the larger.
enum class ExitStatus : std::uint8_t { Clean, Findings, BadInput, BackendFailed };

// Each adds its subcommand, which sets `status` when it runs.
void add_run(CLI::App& app, ExitStatus& status);
void add_diff(CLI::App& app, ExitStatus& status);
void add_init(CLI::App& app, ExitStatus& status);
void add_devices(CLI::App& app, ExitStatus& status);

}  // namespace kernscope::cli
