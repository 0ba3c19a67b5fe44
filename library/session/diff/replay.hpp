#pragma once

#include <map>
#include <set>

#include "emulator/emulator.hpp"
#include "library/session/diff/diff.hpp"

// Further runs of a plan, to learn where a difference comes from.
namespace kernscope::core {

Tolerance tolerance_for(const PlannedBuffer& buffer, const std::optional<Tolerance>& general,
                        const Array& expected);

using Traces = std::map<std::string, emulator::WriteTrace>;

/// Runs the plan in the emulator, and follows the writes to these buffers and who makes those to these bytes.
Traces trace_writes(const LaunchPlan& plan, const RunSetup& setup,
                    const std::map<std::string, std::vector<std::uint64_t>>& offsets);

struct Replay {
  PlanRun& first;  ///< Finished.
  Reference& reference;
  const DiffOptions& options;
  const std::map<std::string, Bytes>& written;  ///< Other bits of these buffers do not count.
  std::set<std::string> wanted;                 ///< It stops once these are explained.
};

/// Gives each launch the reference's inputs, and explains each buffer where it first differs. Adds to `found`
/// in launch order, so that an exception loses nothing.
void explain_launches(const Replay& replay, std::vector<Explanation>& found);

}  // namespace kernscope::core
