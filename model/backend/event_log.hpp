#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "model/backend/backend.hpp"
#include "model/backend/time_span.hpp"

namespace kernscope::core {

inline constexpr std::size_t kMaxLoggedEvents = 1'000'000;

double seconds_now();

/// Where a profile's events happen.
struct Track {
  std::string device;
  std::string name;
};

/// Gathers a profile. Any thread may call.
class EventLog {
 public:
  /// From `start` until now.
  void add(Activity activity, std::string name, const Track& track, double start);
  /// A launch that was handed to its back end at `start` and has just ended, with any compiling that it took.
  void add_launch(const std::string& name, const Track& track, double start, const Outcome& outcome);

  /// Throws InputError if there were more than kMaxLoggedEvents.
  [[nodiscard]] std::vector<TimeSpan> spans() const;
  void clear();

 private:
  void add(TimeSpan span);

  mutable std::mutex mutex_;
  std::vector<TimeSpan> spans_;
  std::uint64_t added_ = 0;
};

}  // namespace kernscope::core
