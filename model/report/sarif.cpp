// SARIF 2.1.0, as code-scanning services read it.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cctype>
#include <filesystem>

#include "model/findings/finding_text.hpp"
#include "model/report/report.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// In a SARIF message, braces make a placeholder and "](" ends the text of a link.
OrderedJson message_of(std::string_view raw) {
  const std::string text = printable(raw);
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '{' || text[i] == '}') result += text[i];
    if (text.compare(i, 2, "](") == 0) result += '\\';
    result += text[i];
  }
  return {{"text", result}};
}

/// Relative to the working folder for a file below it, which is how services match it to a repository's.
std::string uri_of(const std::string& file) {
  std::error_code ignored;
  const fs::path absolute = fs::absolute(file, ignored).lexically_normal();
  const fs::path relative = absolute.lexically_relative(fs::current_path(ignored));
  const bool is_below = !relative.empty() && *relative.begin() != "..";
  std::string uri = is_below ? "" : "file://";
  for (const unsigned char byte : (is_below ? relative : absolute).string()) {
    const bool is_plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                          std::string_view("/-._~").find(static_cast<char>(byte)) != std::string_view::npos;
    uri += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

class SarifWriter {
 public:
  void add(const Report& report) {
    // Silenced findings are left out: services show a result even if it is marked as suppressed.
    for (const Finding& finding : report.findings) results_.push_back(result_of(finding, report));
    for (const Failure& failure : report.failures) {
      notifications_.push_back({{"level", "error"},
                                {"message", message_of(failure.log + failure.message)},
                                {"locations", locations_of(failure.where, report)}});
    }
  }

  [[nodiscard]] OrderedJson finish(std::string_view version) const {
    OrderedJson rules = OrderedJson::array();
    for (const auto& [name, meaning, remedy] : kind_texts()) {
      rules.push_back({{"id", name},
                       {"shortDescription", {{"text", meaning}}},
                       {"fullDescription", {{"text", meaning}}},
                       {"help", {{"text", remedy}}}});
    }
    const OrderedJson invocation{{"executionSuccessful", notifications_.empty()},
                                 {"toolExecutionNotifications", notifications_}};
    const OrderedJson run{
        {"tool", {{"driver", {{"name", "Kernscope"}, {"version", version}, {"rules", rules}}}}},
        {"columnKind", "unicodeCodePoints"},
        {"invocations", OrderedJson::array({invocation})},
        {"results", results_}};
    return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
            {"version", "2.1.0"},
            {"runs", OrderedJson::array({run})}};
  }

 private:
  OrderedJson location_of(const SourceLocation& where) {
    OrderedJson place{{"artifactLocation", {{"uri", uri_of(where.file)}}}};
    if (where.line != 0) place["region"]["startLine"] = where.line;
    if (where.line != 0 && where.column != 0)
      place["region"]["startColumn"] = sources_.column_in(ColumnUnit::CodePoints, where);
    return {{"physicalLocation", place}};
  }

  OrderedJson locations_of(const SourceLocation& where, const Report& report) {
    const SourceLocation place = where.file.empty() ? SourceLocation{report.file} : where;
    return place.file.empty() ? OrderedJson::array() : OrderedJson::array({location_of(place)});
  }

  OrderedJson result_of(const Finding& finding, const Report& report) {
    std::string text = finding.message;
    if (const std::string who = describe_culprits(finding); !who.empty()) text += "\n" + who;
    OrderedJson related = OrderedJson::array();
    for (const Note& note : finding.related) {
      if (note.where.file.empty()) {
        text += "\n" + note.message;
        continue;
      }
      related.push_back(location_of(note.where));
      related.back()["id"] = related.size();
      related.back()["message"] = message_of(note.message);
    }
    return {{"ruleId", name_of(finding.kind)},
            {"level", name_of(finding.severity)},
            {"message", message_of(text)},
            {"locations", locations_of(finding.where, report)},
            {"relatedLocations", related},
            {"occurrenceCount", finding.count},
            {"properties", {{"launchFile", report.file}}}};
  }

  SourceLines sources_;
  OrderedJson results_ = OrderedJson::array();
  OrderedJson notifications_ = OrderedJson::array();
};

}  // namespace

std::string to_sarif(const std::vector<Report>& reports, std::string_view version) {
  SarifWriter writer;
  for (const Report& report : reports) writer.add(report);
  return writer.finish(version).dump(2, ' ', true, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace kernscope::core
