#pragma once

#include <span>
#include <string>

#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

/// XXH3's 128 bits, as 32 hexadecimal digits.
std::string hash_of(std::span<const std::byte> bytes);

/// What a plan's results depend on. Paths, line ends, comments in the launch file, expectations and
/// tolerances are no part of it. Recordings store these, so they must never change for the same plan.
struct PlanHash {
  std::string source;  ///< With the files that it includes.
  std::string options;
  std::string buffers;
  std::string launches;

  bool operator==(const PlanHash&) const = default;
};

PlanHash hash_of(const LaunchPlan& plan);

}  // namespace kernscope::core
