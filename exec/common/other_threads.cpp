#include "exec/common/other_threads.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "exec/common/host_layout.hpp"
#include "model/support/helper_thread.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::exec {
namespace {

/// A helper stays awake for a moment after its work, and on a busy machine may not get its turn at once.
constexpr double kSecondsToFallAsleep = 0.2;

struct Sleep {
  std::uint64_t word;
  bool has_limit;
};

std::optional<Sleep> futex_wait_of(const std::filesystem::path& thread) {
  std::int64_t call = 0;
  std::array<std::uint64_t, 4> arguments{};
  std::ifstream file(thread / "syscall");
  file >> call >> std::hex;
  for (std::uint64_t& argument : arguments) file >> argument;
  const auto [word, operation, value, timeout] = arguments;
  const int command = static_cast<int>(operation) & FUTEX_CMD_MASK;
  if (!file || call != SYS_futex || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET))
    return std::nullopt;
  return {{word, timeout != 0}};
}

bool sleeps_for_good(const std::filesystem::path& thread) {
  const std::optional<Sleep> sleep = futex_wait_of(thread);
  return sleep && !sleep->has_limit;
}

/// One that has been joined is still listed for a moment.
bool has_ended(const std::filesystem::path& thread) {
  constexpr unsigned kExiting = 4;
  constexpr int kFieldsBeforeFlags = 6;
  std::string line;
  if (!std::getline(std::ifstream(thread / "stat"), line)) return true;
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  for (int i = 0; i < kFieldsBeforeFlags; ++i) fields >> line;
  unsigned flags = 0;
  fields >> flags;
  return (flags & kExiting) != 0;
}

std::string name_of(const std::filesystem::path& thread) {
  std::string name;
  std::getline(std::ifstream(thread / "comm"), name);
  return name;
}

}  // namespace

std::optional<int> count_sleeping_threads(Helpers helpers) {
  const Stopwatch clock;
  const std::string own = std::to_string(::gettid());
  std::error_code error;
  int count = 0;
  for (const std::filesystem::path& thread : std::filesystem::directory_iterator("/proc/self/task", error)) {
    if (thread.filename() == own) continue;
    while (!sleeps_for_good(thread) && !has_ended(thread)) {
      const std::string name = name_of(thread);
      if (name == kWaiterName) break;
      if (name != kHelperName && !has_ended(thread)) return std::nullopt;
      if (helpers == Helpers::Ignored) break;
      if (clock.seconds() > kSecondsToFallAsleep) return std::nullopt;
      std::this_thread::yield();
    }
    ++count;
  }
  return error ? std::nullopt : std::optional(count);
}

bool is_helper_thread() {
  std::array<char, 16> name{};
  ::pthread_getname_np(::pthread_self(), name.data(), name.size());
  const std::string_view text = name.data();
  return text == kHelperName || text == kWaiterName;
}

bool waits_for_another(pid_t thread, const void* lock) {
  const std::optional<Sleep> sleep = futex_wait_of("/proc/self/task/" + std::to_string(thread));
  return sleep && sleep->word != address_of(lock);
}

}  // namespace kernscope::core::exec
