#include "model/support/exhaustion.hpp"

#include <malloc.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <new>
#include <system_error>
#include <utility>
#include <vector>

#include "model/support/error.hpp"

namespace kernscope::core {
namespace {

/// Pieces this small stay with malloc when they are freed. The system might not give a larger one back.
constexpr std::size_t kPieceBytes = 64 << 10;

struct LastWords {
  std::function<void()> speak;
  std::array<std::vector<char>, 16> reserve;
};

LastWords* last_words = nullptr;  // Never destroyed: a checked program's destructors may still compile.
thread_local bool is_in_compiler = false;

/// Returns whether they were said.
bool say_last_words() {
  if (last_words == nullptr) return false;
  last_words->reserve = {};
  ::mallopt(M_ARENA_MAX, 1);  // A thread that has no arena yet must share one.
  try {
    last_words->speak();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

[[noreturn]] void end_process() {
  static std::mutex speaker;
  speaker.lock();
  is_in_compiler = false;
  if (!say_last_words())
    std::fprintf(stderr, "kernscope: error: %.*s\n", static_cast<int>(kNoMemory.size()), kNoMemory.data());
  ::_exit(static_cast<int>(Verdict::BackendFailed));
}

/// NVRTC aborts or crashes when malloc fails.
void on_crash(int signal) {
  if (is_in_compiler && errno == ENOMEM)
    end_process();  // NOLINT(bugprone-signal-handler): the process ends either way.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

bool is_exhaustion(const std::exception& error) {
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  return system != nullptr ? system->code() == std::errc::resource_unavailable_try_again ||
                                 system->code() == std::errc::not_enough_memory
                           : dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

void exit_on_exhaustion() {
  static const std::terminate_handler usual = std::set_terminate([] {
    try {
      if (const std::exception_ptr uncaught = std::current_exception()) std::rethrow_exception(uncaught);
    } catch (const std::exception& error) {
      if (is_exhaustion(error)) end_process();
    }
    usual();
  });
  for (const int signal : {SIGABRT, SIGSEGV}) {
    // A sanitizer has a handler of its own.
    struct sigaction earlier{};
    if (::sigaction(signal, nullptr, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
      std::signal(signal, on_crash);
  }
}

void set_last_words(std::function<void()> speak) {
  if (last_words == nullptr) last_words = new LastWords;
  last_words->speak = std::move(speak);
  for (std::vector<char>& piece : last_words->reserve) piece.reserve(kPieceBytes);
  if (std::get_new_handler() == nullptr) std::set_new_handler(fail_allocation);
}

InCompiler::InCompiler() : was_inside_(std::exchange(is_in_compiler, true)) {}
InCompiler::~InCompiler() { is_in_compiler = was_inside_; }

void fail_allocation() {
  if (is_in_compiler && last_words != nullptr) end_process();
  throw std::bad_alloc();
}

}  // namespace kernscope::core
