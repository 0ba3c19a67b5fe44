#include "device/worker_process.hpp"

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
#include <utility>

#include "model/error.hpp"
#include "model/text.hpp"

namespace kernscope::device {
namespace {

std::string worker_path() {
  if (const char* path = std::getenv("KERNSCOPE_WORKER")) return path;
  Dl_info library{};
  ::dladdr(reinterpret_cast<void*>(&worker_path), &library);
  std::error_code ignored;
  const auto folder = std::filesystem::weakly_canonical(library.dli_fname, ignored).parent_path();
  return folder.parent_path() / "bin" / "kernscope-worker";
}

}  // namespace

WorkerProcess::WorkerProcess() : errors_(::memfd_create("worker errors", MFD_CLOEXEC)) {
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
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::string path = worker_path();
  const std::array<char*, 2> arguments{path.data(), nullptr};
  errno = ::posix_spawn(&pid_, path.c_str(), &streams, &attributes, arguments.data(), environ);
  const std::string problem = errno != 0 ? last_system_error() : "";
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&streams);
  if (!problem.empty())
    throw BackendError(fmt::format("cannot start the device worker {}: {}", path, problem));
}

WorkerProcess::~WorkerProcess() { stop(); }

std::string WorkerProcess::stop() {
  if (pid_ == 0) return "an earlier failure";
  ::kill(-pid_, SIGKILL);
  int status = 0;
  while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  if (!WIFSIGNALED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
  return fmt::format("signal {} ({})", WTERMSIG(status), ::sigdescr_np(WTERMSIG(status)));
}

std::string WorkerProcess::last_words() const {
  std::array<char, 600> tail{};
  const off_t start = std::max<off_t>(::lseek(errors_.get(), 0, SEEK_END) - std::ssize(tail), 0);
  const ssize_t count = ::pread(errors_.get(), tail.data(), tail.size(), start);
  return std::string(trimmed({tail.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))}));
}

}  // namespace kernscope::device
