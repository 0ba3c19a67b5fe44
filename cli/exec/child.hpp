#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace kernscope::cli {

/// Changes to the environment; an empty value removes the variable.
using Environment = std::map<std::string, std::string>;

/// Runs a program on our own streams, and returns its status from `waitpid`. Meanwhile `poll` is called again
/// and again, and signals that would end us go to the program. Throws InputError if it cannot start.
int run_child(std::vector<std::string> command, const Environment& changes,
              const std::function<void()>& poll);

/// As a shell gives it.
int exit_code(int status);

}  // namespace kernscope::cli
