#include "model/report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace kernscope {
namespace {

using Json = nlohmann::ordered_json;

Json placed(Json json, const SourceLocation& where) {
  if (!where.file.empty()) json["file"] = where.file;
  if (where.line != 0) json["line"] = where.line;
  if (where.column != 0) json["column"] = where.column;
  return json;
}

Json json_of(const LaunchSummary& launch) {
  Json json{{"kernel", launch.kernel}, {"device", launch.device}, {"global", launch.geometry.global}};
  if (launch.geometry.local) json["local"] = *launch.geometry.local;
  json["compile_seconds"] = launch.compile_seconds;
  json["run_seconds"] = launch.run_seconds;
  json["output"] = launch.output;
  return json;
}

Json json_of(const Finding& finding) {
  Json json = placed({{"kind", name_of(finding.kind)},
                      {"severity", name_of(finding.severity)},
                      {"message", finding.message},
                      {"count", finding.count}},
                     finding.where);
  if (!finding.kernel.empty()) json["kernel"] = finding.kernel;
  if (finding.work_item) json["work_item"] = *finding.work_item;
  if (finding.thread) json["thread"] = *finding.thread;
  if (finding.group) json["group"] = *finding.group;
  if (finding.work_items != 0) json["work_items"] = finding.work_items;
  json["related"] = Json::array();
  for (const Note& note : finding.related) {
    // Scripts read `file` and `line` from every entry, so a note without a place takes the finding's.
    json["related"].push_back(
        placed({{"message", note.message}}, note.where.file.empty() ? finding.where : note.where));
  }
  return json;
}

Json json_of(const BufferComparison& comparison) {
  const Tolerance& tolerance = comparison.tolerance;
  return {
      {"file", comparison.file},
      {"buffer", comparison.buffer},
      {"compared", comparison.result.compared},
      {"differing", comparison.result.differing},
      {"largest_error", comparison.result.largest_error},
      {"tolerance",
       {{"abs", tolerance.abs}, {"rel", tolerance.rel}, {"ulp", tolerance.ulp}, {"bits", tolerance.bits}}}};
}

Json json_of(const Failure& failure) {
  return placed({{"message", failure.message}, {"log", failure.log}}, failure.where);
}

template <class Item>
Json json_of(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

}  // namespace

std::size_t Report::count(Severity severity) const {
  return static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
}

std::string to_json(const Report& report) {
  Json json{{"format", kReportFormat},
            {"launches", json_of(report.launches)},
            {"findings", json_of(report.findings)}};
  if (!report.silenced.empty()) json["silenced"] = json_of(report.silenced);
  if (!report.comparisons.empty()) json["comparisons"] = json_of(report.comparisons);
  if (!report.failures.empty()) json["failures"] = json_of(report.failures);
  // ASCII only, and bytes that are not UTF-8 replaced: kernels may print anything.
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace kernscope
