#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/backend/backend.hpp"
#include "model/backend/time_span.hpp"
#include "model/data/compare.hpp"
#include "model/findings/finding.hpp"
#include "model/findings/suppressions.hpp"
#include "model/limits/limits.hpp"
#include "model/types/geometry.hpp"
#include "model/types/signature.hpp"

namespace kernscope::core {

inline constexpr int kReportFormat = 1;

/// One [[launch]] with all its repeats.
struct LaunchSummary {
  static LaunchSummary of(const Launch& launch, Api api, std::string device);
  /// Counts a run of it, apart from the findings.
  void add(const Outcome& outcome);

  std::string kernel;
  std::string device;
  Geometry geometry;  ///< With the local size that was used, if it is known.
  double compile_seconds = 0;
  double run_seconds = 0;
  std::string output;
  Api api = Api::OpenCL;
  bool local_size_chosen = false;
  std::vector<OperationCount> counts;
  /// Under exec, one summary stands for all launches of a kernel, and has the sizes of the first.
  std::optional<std::uint64_t> launches;
  std::vector<RegionLanes> regions;  ///< Of the last repeat.
};

struct DifferingValue {
  std::string subscript;
  Shape index;  ///< A vector's component is the last axis.
  std::string got;
  std::string expected;
  std::optional<Writer> writer;
};

enum class Cause : std::uint8_t { Unknown, Finding, Contraction, Subnormals, AtomicOrder, Approximation };
std::string_view name_of(Cause cause);

/// Why one launch, given equal inputs, leaves a buffer different on the two sides.
struct Explanation {
  std::size_t launch = 0;
  std::string buffer;
  Cause cause = Cause::Unknown;
  std::string message;
  SourceLocation where;
  std::optional<FindingKind> finding;
};

/// One buffer in a diff.
struct BufferComparison {
  std::string file;
  std::string buffer;
  Tolerance tolerance;
  Comparison result;
  std::string tolerance_from;  ///< "default", "command line" or "launch file".
  std::uint64_t never_written = 0;
  std::vector<DifferingValue> worst;
  std::optional<std::size_t> first_differing_launch;  ///< In any buffer, on equal inputs.
  std::optional<Explanation> explanation;
};

/// Such as "4 ulp, from the launch file".
std::string describe_tolerance(const BufferComparison& comparison);

/// One launch against one device's limits.
struct LaunchLimits {
  std::string file;
  std::size_t index = 0;
  LaunchSummary launch;
  std::vector<LimitCheck> checks;

  [[nodiscard]] bool fits() const;
};

std::string_view name_of(Verdict verdict);

/// What kept a command from finishing.
struct Failure {
  SourceLocation where;
  std::string message;
  std::string log;
  Verdict verdict = Verdict::BadInput;
};

struct Report {
  std::string file;  ///< The one that was given; empty for what concerns the whole command.
  double seconds = 0;
  std::vector<LaunchSummary> launches;
  std::vector<Finding> findings;
  std::vector<Finding> silenced;
  std::vector<BufferComparison> comparisons;
  std::vector<LaunchLimits> limits;
  std::vector<Failure> failures;
  std::set<std::string> notes;     ///< On what the checks could not see. Each is shown once.
  std::vector<TimeSpan> timeline;  ///< If a profile was asked for.

  /// To the findings, or else to the silenced ones; returns which. Under `is_strict`, a warning is an error.
  bool add(Finding finding, Suppressions& suppressions, bool is_strict);
  [[nodiscard]] std::size_t count(Severity severity) const;
  [[nodiscard]] Verdict verdict() const;
};

std::vector<TimeSpan> timeline_of(const std::vector<Report>& reports);

std::string to_json(const std::vector<Report>& reports);
std::string to_junit(const std::vector<Report>& reports);
std::string to_sarif(const std::vector<Report>& reports, std::string_view version);

/// For passing a report between processes of one build. `unpack` gives nothing for an incomplete one.
std::string pack(const Report& report);
std::optional<Report> unpack(std::string_view packed);

}  // namespace kernscope::core
