#include "tests/support/conversation.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <pty.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <utility>

namespace kernscope::core::test {

Conversation::Conversation(std::vector<std::string> arguments, const ProcessOptions& options) {
  std::array<int, 2> ends{};
  const winsize size{.ws_row = 40, .ws_col = 100};
  const int failed = options.terminal ? ::openpty(ends.data(), &ends[1], nullptr, nullptr, &size)
                                      : ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  if (failed != 0) throw std::runtime_error("cannot open a stream: " + last_system_error());
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  stream_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  arguments.insert(arguments.begin(), kProgram);
  if (options.terminal) arguments.insert(arguments.begin(), {"setsid", "--ctty"});
  pid_ = spawn(std::move(arguments), options,
               {theirs.get(), theirs.get(), options.terminal ? theirs.get() : STDERR_FILENO});
}

Conversation::~Conversation() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Conversation::send(std::string_view text) {
  if (!write_all(stream_, {text}))
    throw std::runtime_error("cannot write to the program: " + last_system_error());
}

void Conversation::read_more(std::string_view awaited) {
  constexpr int kPatienceMilliseconds = 30'000;
  pollfd waiting{stream_.get(), POLLIN};
  std::array<char, 4096> chunk{};
  const ssize_t count =
      ::poll(&waiting, 1, kPatienceMilliseconds) == 1 ? ::read(stream_.get(), chunk.data(), chunk.size()) : 0;
  if (count <= 0) throw std::runtime_error(fmt::format("'{}' did not come after: {}", awaited, unread_));
  unread_.append(chunk.data(), count);
}

std::string Conversation::read(std::size_t bytes) {
  while (unread_.size() < bytes) read_more("the rest");
  return std::exchange(unread_, unread_.substr(bytes)).substr(0, bytes);
}

std::string Conversation::read_through(std::string_view text) {
  while (unread_.find(text) == std::string::npos) read_more(text);
  return read(unread_.find(text) + text.size());
}

int Conversation::finish() {
  ::shutdown(stream_.get(), SHUT_WR);
  int status = 0;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return exit_status(status);
}

}  // namespace kernscope::core::test
