#include "library/session/diff/reference.hpp"

namespace kernscope::core {
namespace {

class LiveReference final : public Reference {
 public:
  LiveReference(std::unique_ptr<PlanRun> finished, RunSetup setup)
      : run_(std::move(finished)), setup_(std::move(setup)), done_(run_->plan().launches.size()) {}

  [[nodiscard]] std::string name() const override { return run_->device().name; }

  Array after(std::size_t launch, const PlannedBuffer& buffer) override {
    if (launch + 1 < done_) {
      // The old run goes first, since the device may not have room for both.
      const LaunchPlan& plan = run_->plan();
      run_->release_buffers();
      run_ = setup_.start(plan);
      done_ = 0;
    }
    for (; done_ <= launch; ++done_) setup_.step(*run_, done_);
    return run_->read(buffer);
  }

 private:
  std::unique_ptr<PlanRun> run_;
  RunSetup setup_;
  std::size_t done_;
};

class RecordedReference final : public Reference {
 public:
  explicit RecordedReference(const RecordedRun& run) : run_(run) {}

  [[nodiscard]] std::string name() const override { return "the recording"; }
  Array after(std::size_t launch, const PlannedBuffer& buffer) override { return run_.after(launch, buffer); }

 private:
  const RecordedRun& run_;
};

}  // namespace

std::unique_ptr<Reference> live_reference(std::unique_ptr<PlanRun> finished, RunSetup setup) {
  return std::make_unique<LiveReference>(std::move(finished), std::move(setup));
}

std::unique_ptr<Reference> recorded_reference(const RecordedRun& run) {
  return std::make_unique<RecordedReference>(run);
}

std::vector<LaunchSummary> summaries_of(const RecordedRun& run, const LaunchPlan& plan) {
  std::vector<LaunchSummary> summaries;
  for (std::size_t index = 0; index < run.launches.size(); ++index) {
    const RecordedLaunch& launch = run.launches[index];
    Geometry geometry = plan.launches[index].geometry;
    const bool is_chosen = !std::exchange(geometry.local, launch.local_size);
    summaries.push_back({.kernel = launch.kernel,
                         .device = "recorded " + run.device,
                         .geometry = geometry,
                         .run_seconds = launch.run_seconds,
                         .api = api_of(plan.source.path),
                         .local_size_chosen = is_chosen});
  }
  return summaries;
}

}  // namespace kernscope::core
