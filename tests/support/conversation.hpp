#pragma once

#include <string_view>

#include "model/support/files.hpp"
#include "tests/support/process.hpp"

namespace kernscope::core::test {

/// The built program, running, with its standard input and output in the test's hands. With `terminal` they
/// are a pseudo-terminal that controls it, so Ctrl-C is a signal.
class Conversation {
 public:
  explicit Conversation(std::vector<std::string> arguments, const ProcessOptions& options = {});
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;
  ~Conversation();

  void send(std::string_view text);
  // These take from the output, and throw if it ends or falls silent first.
  /// Up to and with that text.
  std::string read_through(std::string_view text);
  std::string read(std::size_t bytes);

  /// Ends the input, unless that is a terminal, and returns the exit status.
  int finish();

 private:
  void read_more(std::string_view awaited);

  Descriptor stream_;
  int pid_ = 0;
  std::string unread_;
};

}  // namespace kernscope::core::test
