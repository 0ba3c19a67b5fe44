#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace kernscope::core::cli {

/// Changes to the environment; an empty value removes the variable.
using Environment = std::map<std::string, std::string>;

struct Ending {
  int status = 0;     ///< From `waitpid`.
  int interrupt = 0;  ///< A signal that was meant to end the run, even if the program caught it.

  /// As a shell gives it.
  [[nodiscard]] int exit_code() const;
};

/// Runs a program on our own streams. Meanwhile `poll` is called again and again, and signals that would end
/// us go to the program. Throws InputError if it cannot start.
Ending run_child(std::vector<std::string> command, const Environment& changes,
                 const std::function<void()>& poll);

}  // namespace kernscope::core::cli
