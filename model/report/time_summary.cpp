#include "model/report/time_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

/// The time between `start` and `end` that at least one interval covers.
double covered(std::vector<std::pair<double, double>> intervals, double start, double end) {
  std::ranges::sort(intervals);
  double seconds = 0;
  for (const auto& [from, to] : intervals) {
    const double reach = std::min(to, end);
    seconds += std::max(reach - std::max(from, start), 0.0);
    start = std::max(start, reach);
  }
  return seconds;
}

std::vector<TimeSummary::Total> totals_of(const std::vector<TimeSpan>& spans) {
  const bool has_one_device =
      std::ranges::all_of(spans, [&](const TimeSpan& span) { return span.device == spans.front().device; });
  std::map<std::string, TimeSummary::Total> by_name;
  for (const TimeSpan& span : spans) {
    if (span.activity != Activity::Launch && span.activity != Activity::Copy) continue;
    const std::string name = has_one_device ? span.name : fmt::format("{} on {}", span.name, span.device);
    TimeSummary::Total& total = by_name[name];
    total = {name, span.activity, total.count + 1, total.seconds + span.seconds,
             std::max(total.longest, span.seconds)};
  }
  auto totals = mapped(by_name, [](const auto& entry) { return entry.second; });
  std::ranges::sort(totals, [](const TimeSummary::Total& a, const TimeSummary::Total& b) {
    return std::tie(b.seconds, a.name) < std::tie(a.seconds, b.name);
  });
  return totals;
}

}  // namespace

std::string_view name_of(Activity activity) {
  constexpr auto kNames = std::to_array<std::string_view>({"launch", "copy", "compile", "wait"});
  return kNames.at(static_cast<std::size_t>(activity));
}

TimeSummary summarise(const std::vector<TimeSpan>& spans) {
  double start = spans.empty() ? 0 : spans.front().start;
  double end = start;
  for (const TimeSpan& span : spans) {
    start = std::min(start, span.start);
    end = std::max(end, span.start + span.seconds);
  }
  return summarise(spans, start, end);
}

TimeSummary summarise(const std::vector<TimeSpan>& spans, double start, double end) {
  TimeSummary summary{.totals = totals_of(spans), .start = start, .wall = end - start};
  for (const TimeSummary::Total& total : summary.totals) summary.events += total.seconds;
  std::vector<std::pair<double, double>> all;
  std::vector<std::pair<double, double>> waits;
  for (const TimeSpan& span : spans) {
    all.emplace_back(span.start, span.start + span.seconds);
    if (span.activity == Activity::Wait) waits.push_back(all.back());
    if (span.activity == Activity::Compile) summary.compile += span.seconds;
  }
  summary.blocked = covered(std::move(waits), start, end);
  summary.host = std::max(summary.wall - covered(std::move(all), start, end), 0.0);
  return summary;
}

std::string to_string(const TimeSummary& summary) {
  constexpr double kLongestBar = 24;
  const std::array<std::pair<std::string_view, double>, 5> overall{{{"all events", summary.events},
                                                                    {"compile", summary.compile},
                                                                    {"blocked", summary.blocked},
                                                                    {"host", summary.host},
                                                                    {"wall", summary.wall}}};
  std::size_t width = overall.front().first.size();
  for (const TimeSummary::Total& total : summary.totals)
    width = std::max(width, printable(total.name).size());
  const double most = std::max({summary.wall, summary.events, summary.compile, 1e-12});
  std::string text;
  const auto add_row = [&](const std::string& cells, double seconds) {
    const auto bar = static_cast<std::size_t>(std::lround(kLongestBar * seconds / most));
    text += trimmed(fmt::format("{:<{}}  {}", cells, width + 45, std::string(bar, '#')));
    text += '\n';
  };
  add_row(fmt::format("{:<{}} {:>8} {:>11} {:>11} {:>11}", "event", width, "count", "total ms", "mean ms",
                      "longest ms"),
          0);
  for (const TimeSummary::Total& total : summary.totals) {
    add_row(fmt::format("{:<{}} {:8} {:11.3f} {:11.3f} {:11.3f}", printable(total.name), width, total.count,
                        1e3 * total.seconds, 1e3 * total.seconds / static_cast<double>(total.count),
                        1e3 * total.longest),
            total.seconds);
  }
  text += '\n';
  for (const auto& [name, seconds] : overall)
    add_row(fmt::format("{:<{}} {:20.3f}", name, width, 1e3 * seconds), seconds);
  return text;
}

}  // namespace kernscope::core
