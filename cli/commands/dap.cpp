#include <CLI/CLI.hpp>

#include <thread>

#include "cli/commands/commands.hpp"
#include "cli/dap/adapter.hpp"
#include "cli/output/report_text.hpp"

namespace kernscope::core::cli {
namespace {

Verdict serve() {
  RunControl control;
  dap::Channel channel;
  dap::Inbox inbox(channel, control);
  dap::Adapter adapter(channel, inbox, control);
  const std::jthread reader([&] { inbox.read_all(); });
  while (const std::optional<dap::Json> request = inbox.take()) adapter.handle(*request);
  if (inbox.fault().empty()) return Verdict::Clean;
  print_failures({.failures = {{{}, inbox.fault()}}});
  return Verdict::BadInput;
}

}  // namespace

void add_dap(CLI::App& app, Verdict& status) {
  CLI::App& command = *app.add_subcommand(
      "dap", "Serve the debugger to an editor, by the Debug Adapter Protocol on the standard streams");
  command.footer("The editor starts this, and names the launch file as \"program\" in its configuration.");
  command.callback([&status] { status = serve(); });
}

}  // namespace kernscope::core::cli
