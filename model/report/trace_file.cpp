#include "model/report/trace_file.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "model/report/time_summary.hpp"
#include "model/support/error.hpp"
#include "model/support/files.hpp"

namespace kernscope::core {
namespace {

using Json = nlohmann::json;

constexpr double kMicroseconds = 1e6;
constexpr const char* kFormatKey = "kernscope_format";

Activity activity_named(const std::string& name) {
  for (const Activity activity : {Activity::Launch, Activity::Copy, Activity::Compile, Activity::Wait}) {
    if (name_of(activity) == name) return activity;
  }
  throw InputError(fmt::format("an event has the unknown category '{}'", name));
}

std::vector<TimeSpan> spans_in(const Json& trace) {
  const int format = trace.is_object() ? trace.value("otherData", Json::object()).value(kFormatKey, 0) : 0;
  if (format < 1) throw InputError("this is not a trace that Kernscope wrote; --trace makes one");
  if (format > kTraceFormat) {
    throw InputError(
        fmt::format("this trace has format {}, but this Kernscope reads up to {}", format, kTraceFormat));
  }
  std::map<int, std::string> devices;
  std::map<int, std::string> tracks;
  std::vector<TimeSpan> spans;
  for (const Json& event : trace.at("traceEvents")) {
    const std::string name = event.at("name");
    if (event.at("ph") == "X") {
      spans.push_back({activity_named(event.at("cat")), name, devices[event.at("pid")],
                       tracks[event.at("tid")], event.at("ts").get<double>() / kMicroseconds,
                       event.at("dur").get<double>() / kMicroseconds});
      if (spans.back().seconds < 0) throw InputError(fmt::format("event '{}' has a negative duration", name));
    } else if (name == "process_name") {
      devices[event.at("pid")] = event.at("args").at("name");
    } else if (name == "thread_name") {
      tracks[event.at("tid")] = event.at("args").at("name");
    }
  }
  return spans;
}

}  // namespace

void write_trace(const std::filesystem::path& path, const std::vector<TimeSpan>& spans) {
  const double origin = spans.empty() ? 0 : std::ranges::min(spans, {}, &TimeSpan::start).start;
  std::string events;
  const auto add = [&](const Json& event) {
    events += events.empty() ? "\n" : ",\n";
    events += event.dump(-1, ' ', true, Json::error_handler_t::replace);
  };
  // Perfetto takes a thread whose id is a process's for its main thread, so both draw on one count.
  std::size_t ids = 0;
  std::map<std::string, std::size_t> processes;
  std::map<std::pair<std::string, std::string>, std::size_t> threads;
  for (const TimeSpan& span : spans) {
    std::size_t& pid = processes[span.device];
    std::size_t& tid = threads[{span.device, span.track}];
    if (pid == 0) {
      pid = ++ids;
      add({{"ph", "M"}, {"name", "process_name"}, {"pid", pid}, {"args", {{"name", span.device}}}});
    }
    if (tid == 0) {
      tid = ++ids;
      add({{"ph", "M"},
           {"name", "thread_name"},
           {"pid", pid},
           {"tid", tid},
           {"args", {{"name", span.track}}}});
    }
    // Whole nanoseconds, as Perfetto keeps them, so that rounding cannot make neighbours overlap.
    const double start = std::round(1e9 * (span.start - origin));
    const double end = std::round(1e9 * (span.start - origin + span.seconds));
    add({{"ph", "X"},
         {"name", span.name},
         {"cat", name_of(span.activity)},
         {"pid", pid},
         {"tid", tid},
         {"ts", start / 1e3},
         {"dur", (end - start) / 1e3}});
  }
  write_atomically(path,
                   {fmt::format(R"({{"otherData": {{"{}": {}}}, "displayTimeUnit": "ms", "traceEvents": [)",
                                kFormatKey, kTraceFormat),
                    events, "\n]}\n"});
}

std::vector<TimeSpan> read_trace(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  return blame({path.string()}, [&] {
    try {
      return spans_in(Json::parse(text));
    } catch (const Json::exception& error) {
      const std::string_view cause = error.what();
      throw InputError(fmt::format("this trace is damaged:{}", cause.substr(cause.find(']') + 1)));
    }
  });
}

}  // namespace kernscope::core
