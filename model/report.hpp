#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/compare.hpp"
#include "model/finding.hpp"
#include "model/geometry.hpp"
#include "model/signature.hpp"

namespace kernscope {

inline constexpr int kReportFormat = 1;

/// One [[launch]] with all its repeats.
struct LaunchSummary {
  std::string kernel;
  std::string device;
  Geometry geometry;  ///< With the local size that was used, if it is known.
  double compile_seconds = 0;
  double run_seconds = 0;
  std::string output;
  Api api = Api::OpenCL;
};

/// One buffer in a diff.
struct BufferComparison {
  std::string file;
  std::string buffer;
  Tolerance tolerance;
  Comparison result;
};

/// What kept a command from finishing.
struct Failure {
  SourceLocation where;
  std::string message;
  std::string log;
};

struct Report {
  std::vector<LaunchSummary> launches;
  std::vector<Finding> findings;
  std::vector<Finding> silenced;
  std::vector<BufferComparison> comparisons;
  std::vector<Failure> failures;

  [[nodiscard]] std::size_t count(Severity severity) const;
};

std::string to_json(const Report& report);

}  // namespace kernscope
