#pragma once

#include <functional>

#include "model/report/report.hpp"

namespace kernscope::core {

/// Runs one piece of work on `file`. An exception becomes a failure in the report.
Report attempt(const std::string& file, const std::function<void(Report&)>& work);

Failure exhaustion_failure();

}  // namespace kernscope::core
