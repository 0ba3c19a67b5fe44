#include "kernscope/v1/profile.hpp"

#include <ostream>

#include "library/src/engine.hpp"
#include "model/report/time_summary.hpp"
#include "model/report/trace_file.hpp"

namespace kernscope::v1 {
namespace {

static_assert(static_cast<int>(Profile::Activity::Wait) == static_cast<int>(Activity::Wait));

std::vector<TimeSpan> spans_of(const Profile& profile) {
  std::vector<TimeSpan> spans;
  spans.reserve(profile.spans.size());
  for (const Profile::Span& span : profile.spans) {
    spans.push_back({static_cast<Activity>(span.activity), span.name, profile.device, span.track, span.start,
                     span.seconds});
  }
  return spans;
}

}  // namespace

Profile Backend::profile() const {
  detail::Engine& engine = *state_of(*this)->engine;
  if (!engine.options.profile)
    throw InputError(name() + " keeps no profile; open it with the option 'profile' set");
  const double start = seconds_now();
  engine.executor->finish_all();
  engine.log_on_host(Activity::Wait, "wait", start);

  const std::vector<TimeSpan> spans = detail::translating([&] { return engine.log.spans(); });
  const TimeSummary summary = summarise(spans, engine.opened, seconds_now());
  Profile profile{.device = name(),
                  .events = summary.events,
                  .compile = summary.compile,
                  .blocked = summary.blocked,
                  .host = summary.host,
                  .wall = summary.wall};
  for (const TimeSpan& span : spans) {
    profile.spans.push_back({static_cast<Profile::Activity>(span.activity), span.name, span.track,
                             span.start - engine.opened, span.seconds});
  }
  for (const TimeSummary::Total& total : summary.totals)
    profile.totals.push_back({total.name, total.count, total.seconds});
  return profile;
}

void Profile::save_trace(const std::filesystem::path& path) const {
  detail::translating([&] { write_trace(path, spans_of(*this)); });
}

std::ostream& operator<<(std::ostream& out, const Profile& profile) {
  return out << to_string(summarise(spans_of(profile), 0, profile.wall));
}

}  // namespace kernscope::v1
