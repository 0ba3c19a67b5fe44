#pragma once

#include "library/session/diff/trials.hpp"

namespace kernscope::core {

/// Tests each cause on one of the trials' differences. `findings` are the launch's own.
Explanation find_cause(Trials& trials, std::size_t difference, const std::vector<Finding>& findings);

}  // namespace kernscope::core
