#pragma once

#include <string>
#include <vector>

#include "cli/exec/child.hpp"
#include "model/report/exec_folder.hpp"

namespace kernscope::core::cli {

/// Why the run of a program that has ended proves less than "no findings" would promise; empty if it does
/// not.
std::vector<Failure> gaps_in(const ExecFolder& folder, const Ending& ending, const Report& report);

}  // namespace kernscope::core::cli
