#include "model/report/report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "model/report/time_summary.hpp"

namespace kernscope::core {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson placed(OrderedJson json, const SourceLocation& where) {
  if (!where.file.empty()) json["file"] = where.file;
  if (where.line != 0) json["line"] = where.line;
  if (where.column != 0) json["column"] = where.column;
  return json;
}

OrderedJson json_of(const LaunchSummary& launch) {
  OrderedJson json{{"kernel", launch.kernel}, {"device", launch.device}, {"global", launch.geometry.global}};
  if (launch.geometry.local) json["local"] = *launch.geometry.local;
  if (launch.local_size_chosen) json["local_chosen"] = true;
  json["compile_seconds"] = launch.compile_seconds;
  json["run_seconds"] = launch.run_seconds;
  json["output"] = launch.output;
  if (launch.launches) json["count"] = *launch.launches;
  for (const OperationCount& count : launch.counts) {
    json["operations"].push_back(placed(
        {{"operation", count.operation}, {"count", count.count}, {"bytes", count.bytes}}, count.where));
  }
  for (const RegionLanes& region : launch.regions) {
    json["regions"].push_back(
        placed({{"start", region.start}, {"lanes", region.lanes}, {"reason", region.reason}}, region.where));
  }
  return json;
}

OrderedJson json_of(const Finding& finding) {
  OrderedJson json = placed({{"kind", name_of(finding.kind)},
                             {"severity", name_of(finding.severity)},
                             {"message", finding.message},
                             {"count", finding.count}},
                            finding.where);
  if (!finding.kernel.empty()) json["kernel"] = finding.kernel;
  if (finding.work_item) json["work_item"] = *finding.work_item;
  if (finding.thread) json["thread"] = *finding.thread;
  if (finding.group) json["group"] = *finding.group;
  if (finding.work_items != 0) json["work_items"] = finding.work_items;
  json["related"] = OrderedJson::array();
  for (const Note& note : finding.related) {
    // Scripts read `file` and `line` from every entry, so a note without a place takes the finding's.
    json["related"].push_back(
        placed({{"message", note.message}}, note.where.file.empty() ? finding.where : note.where));
  }
  return json;
}

OrderedJson json_of(const DifferingValue& value) {
  OrderedJson json{{"index", value.index}, {"got", value.got}, {"expected", value.expected}};
  if (const auto& writer = value.writer) {
    json["writer"] = placed({{"launch", writer->launch + 1},
                             {"kernel", writer->kernel},
                             {"work_item", writer->work_item},
                             {"group", writer->group}},
                            writer->where);
    if (writer->thread) json["writer"]["thread"] = *writer->thread;
  }
  return json;
}

OrderedJson json_of(const Explanation& explanation) {
  OrderedJson json =
      placed({{"cause", name_of(explanation.cause)}, {"message", explanation.message}}, explanation.where);
  if (explanation.finding) json["finding"] = name_of(*explanation.finding);
  if (explanation.buffer.empty()) return json;
  json["launch"] = explanation.launch + 1;
  json["buffer"] = explanation.buffer;
  return json;
}

OrderedJson json_of(const BufferComparison& comparison) {
  const Tolerance& tolerance = comparison.tolerance;
  const Comparison& result = comparison.result;
  OrderedJson json{{"file", comparison.file},
                   {"buffer", comparison.buffer},
                   {"compared", result.compared},
                   {"differing", result.differing},
                   {"never_written", comparison.never_written},
                   {"largest_error", result.largest_error},
                   {"largest_relative_error", result.largest_relative_error},
                   {"largest_ulp_error", result.largest_ulp_error},
                   {"tolerance",
                    {{"abs", tolerance.abs},
                     {"rel", tolerance.rel},
                     {"ulp", tolerance.ulp},
                     {"bits", tolerance.bits},
                     {"from", comparison.tolerance_from}}}};
  for (std::size_t bar = 0; bar < result.ulp_histogram.size(); ++bar) {
    json["ulp_histogram"].push_back(
        {{"up_to", bar < kUlpBars.size() ? OrderedJson(kUlpBars.at(bar)) : OrderedJson()},
         {"count", result.ulp_histogram.at(bar)}});
  }
  if (result.differing != 0) json["region"] = result.region;
  for (const DifferingValue& value : comparison.worst) json["worst"].push_back(json_of(value));
  if (comparison.first_differing_launch)
    json["first_differing_launch"] = *comparison.first_differing_launch + 1;
  if (comparison.explanation) json["explanation"] = json_of(*comparison.explanation);
  return json;
}

OrderedJson json_of(const LaunchLimits& limits) {
  const LaunchSummary& launch = limits.launch;
  OrderedJson json{{"file", limits.file},
                   {"launch", limits.index + 1},
                   {"kernel", launch.kernel},
                   {"device", launch.device},
                   {"global", launch.geometry.global},
                   {"local", launch.geometry.local.value_or(Size3{})},
                   {"local_chosen", launch.local_size_chosen},
                   {"fits", limits.fits()}};
  for (const LimitCheck& check : limits.checks) {
    OrderedJson row{{"subject", check.subject},
                    {"need", check.need},
                    {"limit", check.limit},
                    {"fits", check.fault.empty()}};
    if (!check.fault.empty()) row["message"] = check.fault;
    if (check.fitting) row["nearest_local"] = *check.fitting;
    json["checks"].push_back(std::move(row));
  }
  return json;
}

OrderedJson json_of(const Failure& failure) {
  return placed({{"message", failure.message}, {"log", failure.log}}, failure.where);
}

OrderedJson json_of(const TimeSummary& summary) {
  OrderedJson json{{"wall_seconds", summary.wall},       {"event_seconds", summary.events},
                   {"compile_seconds", summary.compile}, {"blocked_seconds", summary.blocked},
                   {"host_seconds", summary.host},       {"totals", OrderedJson::array()}};
  for (const TimeSummary::Total& total : summary.totals) {
    json["totals"].push_back({{"name", total.name},
                              {"kind", name_of(total.activity)},
                              {"count", total.count},
                              {"seconds", total.seconds},
                              {"longest_seconds", total.longest}});
  }
  return json;
}

/// Leaves the key out if there are no items.
template <class Item>
void append(OrderedJson& json, const char* key, const std::vector<Item>& items, const std::string& file) {
  for (const Item& item : items) {
    json[key].push_back(json_of(item));
    if (!file.empty()) json[key].back()["launch_file"] = file;
  }
}

}  // namespace

std::string_view name_of(Cause cause) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"unknown", "finding", "fma-contraction", "flushed-subnormals", "atomic-order", "approximate-builtin"});
  return kNames.at(static_cast<std::size_t>(cause));
}

std::string_view name_of(Verdict verdict) {
  constexpr auto kNames = std::to_array<std::string_view>({"clean", "errors", "bad input", "failed"});
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string describe_tolerance(const BufferComparison& comparison) {
  std::string bounds = to_string(comparison.tolerance);
  if (comparison.tolerance_from.empty()) return bounds;
  return bounds + (comparison.tolerance_from == "default" ? ", the default"
                                                          : ", from the " + comparison.tolerance_from);
}

LaunchSummary LaunchSummary::of(const Launch& launch, Api api, std::string device) {
  return {.kernel = launch.kernel,
          .device = std::move(device),
          .geometry = launch.geometry,
          .api = api,
          .local_size_chosen = !launch.geometry.local};
}

void LaunchSummary::add(const Outcome& outcome) {
  if (outcome.local_size) geometry.local = outcome.local_size;
  compile_seconds += outcome.compile_seconds;
  run_seconds += outcome.run_seconds;
  output += outcome.output;
  add_counts(counts, outcome.counts);
  regions = outcome.regions;
}

bool Report::add(Finding finding, Suppressions& suppressions, bool is_strict) {
  if (is_strict) finding.severity = Severity::Error;
  const bool is_shown = !suppressions.silences(finding);
  add_finding(is_shown ? findings : silenced, std::move(finding));
  return is_shown;
}

bool LaunchLimits::fits() const { return faults_in(checks).empty(); }

std::size_t Report::count(Severity severity) const {
  return static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
}

Verdict Report::verdict() const {
  Verdict worst = count(Severity::Error) > 0 ? Verdict::Findings : Verdict::Clean;
  for (const Failure& failure : failures) worst = std::max(worst, failure.verdict);
  return worst;
}

std::vector<TimeSpan> timeline_of(const std::vector<Report>& reports) {
  std::vector<TimeSpan> timeline;
  for (const Report& report : reports) std::ranges::copy(report.timeline, std::back_inserter(timeline));
  return timeline;
}

std::string to_json(const std::vector<Report>& reports) {
  OrderedJson json{
      {"format", kReportFormat}, {"launches", OrderedJson::array()}, {"findings", OrderedJson::array()}};
  for (const Report& report : reports) {
    const std::string file = reports.size() > 1 ? report.file : "";
    append(json, "launches", report.launches, file);
    append(json, "findings", report.findings, file);
    append(json, "silenced", report.silenced, file);
    append(json, "comparisons", report.comparisons, "");
    append(json, "limits", report.limits, "");
    append(json, "failures", report.failures, file);
    for (const std::string& note : report.notes) {
      if (std::ranges::count(json["notes"], OrderedJson(note)) == 0) json["notes"].push_back(note);
    }
    if (report.file.empty()) continue;
    json["files"].push_back({{"file", report.file},
                             {"status", static_cast<int>(report.verdict())},
                             {"errors", report.count(Severity::Error)},
                             {"warnings", report.count(Severity::Warning)},
                             {"seconds", report.seconds}});
  }
  if (const auto timeline = timeline_of(reports); !timeline.empty())
    json["profile"] = json_of(summarise(timeline));
  // ASCII only, and bytes that are not UTF-8 replaced: kernels may print anything.
  return json.dump(2, ' ', true, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace kernscope::core
