#include "tests/support/process.hpp"

#include <fcntl.h>
#include <pty.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <stdexcept>

#include "model/support/files.hpp"
#include "model/support/stopwatch.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

void finish(pid_t pid, const Stopwatch& clock, ProcessResult& result) {
  int status = 0;
  rusage usage{};
  ::wait4(pid, &status, 0, &usage);
  result.seconds = clock.seconds();
  result.status = exit_status(status);
  result.peak_bytes = static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

ProcessResult run_on_terminal(std::vector<std::string> command, const ProcessOptions& options) {
  std::array<int, 2> ends{};
  if (::openpty(ends.data(), &ends[1], nullptr, nullptr, nullptr) != 0)
    throw std::runtime_error("cannot open a terminal");
  const Descriptor screen(ends[0]);
  Descriptor terminal(ends[1]);
  const Stopwatch clock;
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const pid_t pid = spawn(std::move(command), options, {nothing.get(), terminal.get(), terminal.get()});
  terminal = Descriptor();
  ProcessResult result;
  bool may_interrupt = !options.interrupt_after.empty();
  std::array<char, 4096> chunk{};
  for (ssize_t count = 0; (count = ::read(screen.get(), chunk.data(), chunk.size())) > 0;) {
    result.out.append(chunk.data(), static_cast<std::size_t>(count));
    if (may_interrupt && result.out.find(options.interrupt_after) != std::string::npos)
      may_interrupt = ::kill(pid, SIGINT) != 0;
  }
  finish(pid, clock, result);
  return result;
}

}  // namespace

int spawn(std::vector<std::string> command, const ProcessOptions& options,
          const std::array<int, 3>& streams) {
  std::vector<std::string> environment = options.environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::string_view(*entry).find('=') + 1);
    if (std::ranges::none_of(options.environment, [&](const auto& given) { return given.starts_with(name); }))
      environment.emplace_back(*entry);
  }
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_adddup2(&actions, streams.at(number), number);
  if (!options.folder.empty()) ::posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
  pid_t pid = 0;
  errno = ::posix_spawnp(&pid, command.front().c_str(), &actions, nullptr, pointers_to(command).data(),
                         pointers_to(environment).data());
  if (errno != 0) throw std::runtime_error("cannot start " + command.front() + ": " + last_system_error());
  ::posix_spawn_file_actions_destroy(&actions);
  return pid;
}

int exit_status(int status) { return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status); }

ProcessResult run_process(std::vector<std::string> command, const ProcessOptions& options) {
  if (options.terminal) return run_on_terminal(std::move(command), options);
  Scratch scratch;
  const Descriptor in(::open(scratch.write("in", options.input).c_str(), O_RDONLY | O_CLOEXEC));
  const auto create = [&](const char* name) {
    return Descriptor(::open(scratch.path(name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  };
  const Descriptor out = create("out");
  const Descriptor err = create("err");
  ProcessResult result;
  const Stopwatch clock;
  finish(
      spawn(std::move(command), options, {in.get(), out.get(), (options.merges_streams ? out : err).get()}),
      clock, result);
  result.out = read_bytes(scratch.path("out"));
  result.err = read_bytes(scratch.path("err"));
  return result;
}

ProcessResult kernscope(std::vector<std::string> arguments, const ProcessOptions& options) {
  arguments.insert(arguments.begin(), kProgram);
  return run_process(std::move(arguments), options);
}

}  // namespace kernscope::core::test
