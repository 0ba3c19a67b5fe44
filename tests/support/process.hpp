#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/paths.hpp"

namespace kernscope::core::test {

struct ProcessOptions {
  std::vector<std::string> environment;  ///< NAME=VALUE, added to ours.
  std::string folder;
  bool terminal = false;        ///< Both streams go to a pseudo-terminal, and come back as `out`.
  std::string interrupt_after;  ///< On a terminal: send SIGINT once this text has appeared.
  std::string input;            ///< Standard input, unless it runs on a terminal.
  bool merges_streams = false;  ///< Both come back as `out`.
};

struct ProcessResult {
  int status = 0;  ///< 128 and above for a signal.
  std::string out;
  std::string err;
  double seconds = 0;
  std::uint64_t peak_bytes = 0;
};

/// Starts it with those descriptors as its standard input, output and error, and returns its process id.
int spawn(std::vector<std::string> command, const ProcessOptions& options, const std::array<int, 3>& streams);
/// For a status of `waitpid`: 128 and above for a signal.
int exit_status(int status);

ProcessResult run_process(std::vector<std::string> command, const ProcessOptions& options = {});

/// Runs the built program.
ProcessResult kernscope(std::vector<std::string> arguments, const ProcessOptions& options = {});

}  // namespace kernscope::core::test
