#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kernscope::test {

struct ProcessOptions {
  std::vector<std::string> environment;  ///< NAME=VALUE, added to ours.
  std::string folder;
  bool terminal = false;        ///< Both streams go to a pseudo-terminal, and come back as `out`.
  std::string interrupt_after;  ///< On a terminal: send SIGINT once this text has appeared.
  std::string input;            ///< Standard input, unless it runs on a terminal.
};

struct ProcessResult {
  int status = 0;  ///< 128 and above for a signal.
  std::string out;
  std::string err;
  double seconds = 0;
  std::uint64_t peak_bytes = 0;
};

ProcessResult run_process(std::vector<std::string> command, const ProcessOptions& options = {});

/// Runs the built program.
ProcessResult kernscope(std::vector<std::string> arguments, const ProcessOptions& options = {});

}  // namespace kernscope::test
