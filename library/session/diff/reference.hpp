#pragma once

#include <memory>
#include <string>

#include "library/session/run/run_setup.hpp"
#include "model/recording/recording.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core {

/// The side of a diff whose values count as the expected ones.
class Reference : Immovable {
 public:
  virtual ~Reference() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  virtual Array after(std::size_t launch, const PlannedBuffer& buffer) = 0;
};

/// `finished` has run all launches. To show an earlier state, it runs again as `setup` says.
std::unique_ptr<Reference> live_reference(std::unique_ptr<PlanRun> finished, RunSetup setup);

std::unique_ptr<Reference> recorded_reference(const RecordedRun& run);

/// The recorded launches, as a report lists those that ran.
std::vector<LaunchSummary> summaries_of(const RecordedRun& run, const LaunchPlan& plan);

}  // namespace kernscope::core
