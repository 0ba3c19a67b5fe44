#include "device/client/worker_process.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "model/support/text.hpp"

namespace kernscope::core::device {
namespace {

std::string worker_path() {
  if (const char* path = std::getenv("KERNSCOPE_WORKER")) return path;
  Dl_info library{};
  ::dladdr(reinterpret_cast<void*>(&worker_path), &library);
  std::error_code ignored;
  const auto folder = std::filesystem::weakly_canonical(library.dli_fname, ignored).parent_path();
  return folder.parent_path() / "bin" / "kernscope-worker";
}

std::vector<std::string> command_for(const WorkerRoute& route) {
  std::string program = route.program.empty() ? worker_path() : route.program;
  // ssh hands its words to a shell. A path that the user gave is left as it is, so that ~ works.
  const auto is_ssh = [](const std::string& word) { return std::filesystem::path(word).filename() == "ssh"; };
  if (route.program.empty() && std::ranges::any_of(route.via, is_ssh))
    program = fmt::format("'{}'", fmt::join(split(program, '\''), R"('\'')"));
  std::vector<std::string> command = route.via;
  command.push_back(program);
  return command;
}

}  // namespace

WorkerProcess::WorkerProcess(const WorkerRoute& route)
    : is_wrapped_(!route.via.empty()), errors_(::memfd_create("worker errors", MFD_CLOEXEC)) {
  std::array<int, 2> ends{};
  if (errors_.get() < 0 || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw BackendError("cannot connect to a device worker: " + last_system_error());
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);

  posix_spawn_file_actions_t streams;
  ::posix_spawn_file_actions_init(&streams);
  ::posix_spawn_file_actions_adddup2(&streams, theirs.get(), STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&streams, theirs.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&streams, errors_.get(), STDERR_FILENO);
  // In a process group of its own, Ctrl-C reaches only us, and we can say what it interrupted.
  // A wrapper stays in ours, since it may have to ask for a password.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  if (!is_wrapped_) ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::vector<std::string> command = command_for(route);
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  errno = ::posix_spawnp(&pid_, arguments.front(), &streams, &attributes, arguments.data(), environ);
  const std::string problem = errno != 0 ? last_system_error() : "";
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&streams);
  if (!problem.empty())
    throw BackendError(fmt::format("cannot start {} {}: {}",
                                   is_wrapped_ ? "the --via command" : "the device worker", command.front(),
                                   problem));
}

WorkerProcess::~WorkerProcess() { stop(); }

bool WorkerProcess::ends_soon(int& status) const {
  constexpr int kMilliseconds = 2000;
  for (int waited = 0; waited < kMilliseconds; ++waited) {
    if (::waitpid(pid_, &status, WNOHANG) != 0) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

std::string WorkerProcess::stop() {
  if (pid_ == 0) return "an earlier failure";
  int status = 0;
  // A killed wrapper might leave its far end running, so it first gets the chance to pass the end on.
  ::shutdown(socket_.get(), SHUT_RDWR);
  const bool has_ended =
      is_wrapped_ && (ends_soon(status) || (::kill(pid_, SIGTERM) == 0 && ends_soon(status)));
  if (!has_ended) ::kill(is_wrapped_ ? pid_ : -pid_, SIGKILL);
  while (!has_ended && ::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return describe_ending(status);
}

std::string WorkerProcess::last_words() const {
  constexpr std::size_t kMostBytes = 600;
  return std::string(trimmed(read_tail(errors_, kMostBytes)));
}

}  // namespace kernscope::core::device
