#pragma once

#include <cstdint>
#include <string>

namespace kernscope::core {

enum class Activity : std::uint8_t { Launch, Copy, Compile, Wait };

/// One named event of a profile.
struct TimeSpan {
  Activity activity = Activity::Launch;
  std::string name;
  std::string device;
  std::string track;  ///< A queue, or a thread of the host.
  double start = 0;   ///< By `seconds_now`, which all processes of a machine share.
  double seconds = 0;
};

}  // namespace kernscope::core
