#pragma once

#include <exception>
#include <functional>
#include <string_view>

#include "model/support/immovable.hpp"

// Running out of memory is a failure with status 3, wherever it happens. Mostly it is thrown and reported
// like any other. Where it cannot be, the process says its last words and exits.
namespace kernscope::core {

inline constexpr std::string_view kNoMemory = "there is not enough memory";

/// A thread that cannot start has found no room for its stack.
bool is_exhaustion(const std::exception& error);

/// For our own programs' `main`: also takes over exceptions that nothing catches, and a compiler's crash.
void exit_on_exhaustion();

/// What passes the failure on before such an exit. Some memory is set aside for it.
void set_last_words(std::function<void()> speak);

/// While it lives, this thread runs code that does not survive an exception, such as LLVM. If last words are
/// set, a failed allocation then ends the process.
class InCompiler : Immovable {
 public:
  InCompiler();
  ~InCompiler();

 private:
  bool was_inside_;
};

/// Ends the process as InCompiler says, or else throws std::bad_alloc.
[[noreturn]] void fail_allocation();

}  // namespace kernscope::core
