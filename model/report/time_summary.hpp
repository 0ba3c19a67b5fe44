#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/backend/time_span.hpp"

namespace kernscope::core {

std::string_view name_of(Activity activity);

/// Where a profile's time went.
struct TimeSummary {
  struct Total {
    std::string name;  ///< With its device, if the profile has several.
    Activity activity = Activity::Launch;
    std::uint64_t count = 0;
    double seconds = 0;
    double longest = 0;
  };

  std::vector<Total> totals;  ///< Of launches and copies, the largest first.
  double start = 0;
  double wall = 0;
  double events = 0;  ///< The sum of the totals.
  double compile = 0;
  double blocked = 0;  ///< While any thread waited for a back end.
  double host = 0;     ///< While nothing ran, compiled or waited.
};

/// Over the time from the first span's start to the last one's end.
TimeSummary summarise(const std::vector<TimeSpan>& spans);
TimeSummary summarise(const std::vector<TimeSpan>& spans, double start, double end);

/// A table with bars.
std::string to_string(const TimeSummary& summary);

}  // namespace kernscope::core
