// JUnit XML that both Ant's schema and that of Jenkins accept: a suite with one case for each file.

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "model/findings/finding_text.hpp"
#include "model/report/report.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

/// Parsers refuse much longer texts.
constexpr std::size_t kMostOutputBytes = 1 << 20;

std::string escaped(std::string_view raw) {
  const std::string text = printable(raw);
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // U+FFFE and U+FFFF are not characters in XML.
    if (text.compare(i, 3, "\xef\xbf\xbe") == 0 || text.compare(i, 3, "\xef\xbf\xbf") == 0) {
      result += "\xef\xbf\xbd";
      i += 2;
    } else if (std::string_view("<>&\"\r").find(text[i]) != std::string_view::npos) {
      result += fmt::format("&#{};", static_cast<int>(text[i]));
    } else {
      result += text[i];
    }
  }
  return result;
}

std::string problem_of(const Report& report, const std::string& details) {
  const auto element = [&](std::string_view name, std::string_view type, const std::string& message) {
    return fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", name, type, escaped(message),
                       escaped(details));
  };
  if (!report.failures.empty())
    return element("error", name_of(report.verdict()), report.failures.front().message);
  const auto error = std::ranges::find(report.findings, Severity::Error, &Finding::severity);
  return error == report.findings.end() ? "" : element("failure", name_of(error->kind), error->message);
}

std::string suite_of(const Report& report, std::size_t id) {
  DiagnosticWriter writer(false);
  std::string details;
  for (const Failure& failure : report.failures)
    details += failure.log + writer.format_error(failure.where, failure.message);
  for (const Finding& finding : report.findings) details += writer.format(finding);
  std::string output;
  for (const LaunchSummary& launch : report.launches) output += launch.output;
  if (output.size() > kMostOutputBytes) output = output.substr(0, kMostOutputBytes) + "\n(cut short)\n";

  const std::string problem = problem_of(report, details);
  const std::string name = escaped(report.file.empty() ? "kernscope" : report.file);
  return fmt::format(
      R"(  <testsuite name="{0}" package="kernscope" id="{1}" hostname="localhost" timestamp="{2:%Y-%m-%dT%H:%M:%S}")"
      R"( tests="1" failures="{3:d}" errors="{4:d}" time="{5:.3f}">
    <properties/>
    <testcase name="{0}" classname="kernscope" time="{5:.3f}">
{6}    </testcase>
    <system-out>{7}</system-out>
    <system-err>{8}</system-err>
  </testsuite>
)",
      name, id, fmt::gmtime(std::time(nullptr)), report.verdict() == Verdict::Findings,
      !report.failures.empty(), report.seconds, problem, escaped(output),
      problem.empty() ? escaped(details) : "");
}

}  // namespace

std::string to_junit(const std::vector<Report>& reports) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (std::size_t id = 0; id < reports.size(); ++id) xml += suite_of(reports[id], id);
  return xml + "</testsuites>\n";
}

}  // namespace kernscope::core
