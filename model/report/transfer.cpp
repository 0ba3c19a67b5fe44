#include "model/backend/serialise.hpp"
#include "model/report/report.hpp"

namespace kernscope::core {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OperationCount, where, operation, count, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RegionLanes, where, start, lanes, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchSummary, kernel, device, geometry, compile_seconds, run_seconds,
                                   output, api, local_size_chosen, counts, launches, regions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tolerance, abs, rel, ulp, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Comparison, compared, differing, largest_error, largest_relative_error,
                                   largest_ulp_error, ulp_histogram, worst, region)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Writer, where, kernel, work_item, group, thread, launch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DifferingValue, subscript, index, got, expected, writer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Explanation, launch, buffer, cause, message, where, finding)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferComparison, file, buffer, tolerance, result, tolerance_from,
                                   never_written, worst, first_differing_launch, explanation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LimitCheck, subject, need, limit, fault, fitting)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchLimits, file, index, launch, checks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, where, message, log, verdict)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimeSpan, activity, name, device, track, start, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, file, seconds, launches, findings, silenced, comparisons, limits,
                                   failures, notes, timeline)

// MessagePack keeps infinities, and text that is not UTF-8.
std::string pack(const Report& report) {
  std::string packed;
  nlohmann::json::to_msgpack(report, packed);
  return packed;
}

std::optional<Report> unpack(std::string_view packed) {
  const auto json = nlohmann::json::from_msgpack(packed, true, false);
  return json.is_object() ? std::optional(json.get<Report>()) : std::nullopt;
}

}  // namespace kernscope::core
