#include <csignal>
#include <cstdio>

#include "cli/commands/commands.hpp"
#include "cli/output/report_text.hpp"
#include "model/report/attempt.hpp"
#include "model/support/exhaustion.hpp"
#include "model/support/text.hpp"

using namespace kernscope::core;

int main(int argc, char** argv) {
  exit_on_exhaustion();
  try {
    set_last_words([] { cli::print_failures({.failures = {exhaustion_failure()}}); });
    // A file that grows past the user's limit is then an error like a full disk. Unlike SIG_IGN, a handler is
    // not inherited by a checked program.
    std::signal(SIGXFSZ, [](int) {});
    const int status = cli::run_command(argc, argv);
    // A command that has failed has said why.
    if (status != static_cast<int>(Verdict::BackendFailed)) cli::flush_output();
    return status;
  } catch (const std::exception& error) {
    if (is_exhaustion(error)) std::terminate();  // Its handler needs no memory to say so.
    std::fprintf(stderr, "kernscope: error: %s\n", printable(error.what()).c_str());
    return static_cast<int>(Verdict::BackendFailed);
  }
}
