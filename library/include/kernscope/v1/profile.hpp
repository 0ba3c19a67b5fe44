#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <string>
#include <vector>

namespace kernscope::v1 {

/// Where a back end's time has gone since it was opened. Times are in seconds.
struct Profile {
  enum class Activity : std::uint8_t { Launch, Copy, Compile, Wait };

  struct Span {
    Activity activity = Activity::Launch;
    std::string name;
    std::string track;  ///< A queue, or a thread of the host.
    double start = 0;
    double seconds = 0;
  };

  struct Total {
    std::string name;
    std::uint64_t count = 0;
    double seconds = 0;
  };

  std::string device;
  std::vector<Span> spans;
  std::vector<Total> totals;  ///< Of launches and copies by name, the largest first.
  double events = 0;          ///< The sum of the totals.
  double compile = 0;
  double blocked = 0;  ///< While any thread waited.
  double host = 0;     ///< While nothing ran, compiled or waited.
  double wall = 0;

  /// A timeline for Perfetto, Chrome or the inspector.
  void save_trace(const std::filesystem::path& path) const;
};

/// The totals as a bar chart.
std::ostream& operator<<(std::ostream& out, const Profile& profile);

}  // namespace kernscope::v1
