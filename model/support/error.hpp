#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace kernscope::core {

namespace fs = std::filesystem;

/// A place in a user's file. A line or column of 0 is unknown.
struct SourceLocation {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const SourceLocation&) const = default;
};

/// The user's input is wrong or asks for something unsupported (exit status 2).
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(SourceLocation where, const std::string& message)
      : std::runtime_error(message), where_(std::move(where)) {}

  [[nodiscard]] const SourceLocation& where() const { return where_; }

 private:
  SourceLocation where_;
};

/// A kernel source did not compile; `log` holds the compiler's own diagnostics.
class CompileError : public InputError {
 public:
  CompileError(const std::string& file, std::string log)
      : InputError(file + " did not compile"), log_(std::move(log)) {}

  [[nodiscard]] const std::string& log() const { return log_; }

 private:
  std::string log_;
};

/// A back end is missing or has failed (exit status 3).
class BackendError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `action`, giving `where` to any InputError that has no place of its own.
template <class Action>
auto blame(const SourceLocation& where, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (!error.where().file.empty()) throw;
    throw InputError(where, error.what());
  }
}

/// Exit statuses, ordered so that the worse of two is the larger.
enum class Verdict : std::uint8_t { Clean, Findings, BadInput, BackendFailed };

[[noreturn]] void break_invariant(std::string_view claim, const std::source_location& where);

/// For our own bugs, never the user's. It holds in every build, since a broken invariant would otherwise
/// become a wrong result. Throws BackendError.
inline void invariant(bool holds, std::string_view claim,
                      const std::source_location& where = std::source_location::current()) {
  if (!holds) [[unlikely]]
    break_invariant(claim, where);
}

}  // namespace kernscope::core
