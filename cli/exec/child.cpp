#include "cli/exec/child.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "model/support/error.hpp"
#include "model/support/files.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core::cli {
namespace {

constexpr int kPollMilliseconds = 20;

std::atomic<pid_t> running_child = 0;
std::atomic<int> last_signal = 0;

/// What the terminal sends has reached the child as well.
void pass_on(int signal, siginfo_t* info, void* /*context*/) {
  last_signal = signal;
  if (const pid_t child = running_child; child != 0 && info->si_code <= 0) ::kill(child, signal);
}

class PassedSignals : Immovable {
 public:
  explicit PassedSignals(pid_t child) {
    running_child = child;
    struct sigaction action{};
    action.sa_sigaction = pass_on;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP})
      ::sigaction(signal, &action, &earlier_[signal]);
  }
  ~PassedSignals() {
    running_child = 0;
    for (const auto& [signal, action] : earlier_) ::sigaction(signal, &action, nullptr);
  }

 private:
  std::map<int, struct sigaction> earlier_;
};

std::vector<std::string> environment_with(const Environment& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

}  // namespace

Ending run_child(std::vector<std::string> command, const Environment& changes,
                 const std::function<void()>& poll) {
  std::vector<std::string> environment = environment_with(changes);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, command.front().c_str(), nullptr, nullptr,
                                   pointers_to(command).data(), pointers_to(environment).data());
  if (error != 0) throw InputError(fmt::format("cannot run {}: {}", command.front(), std::strerror(error)));
  const PassedSignals signals(child);
  // Where the kernel has no such descriptors, the wait below only lasts its full time.
  const Descriptor ending(static_cast<int>(::syscall(SYS_pidfd_open, child, 0)));
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    poll();
    pollfd watched{ending.get(), POLLIN};
    ::poll(&watched, 1, kPollMilliseconds);
  }
  return {status, last_signal.exchange(0)};
}

int Ending::exit_code() const {
  constexpr int kSignalled = 128;
  return WIFSIGNALED(status) ? kSignalled + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace kernscope::core::cli
