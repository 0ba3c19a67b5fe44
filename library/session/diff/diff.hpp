#pragma once

#include <optional>

#include "library/session/diff/reference.hpp"

namespace kernscope::core {

struct DiffOptions {
  RunSetup first;                      ///< How the first side was run.
  std::optional<Tolerance> tolerance;  ///< For buffers without their own. Without it, each type's default.
  bool explains = true;                ///< Looks for writers and causes, which takes further runs.
  std::string tolerance_from = "command line";
};

/// Compares every buffer of a finished run with the reference's.
void compare_runs(PlanRun& first, Reference& reference, const DiffOptions& options, Report& report);

}  // namespace kernscope::core
