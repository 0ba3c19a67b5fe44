#include "library/session/diff/trials.hpp"

#include <algorithm>
#include <cmath>

#include "library/session/run/never_written.hpp"
#include "model/backend/time_limit.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core {
namespace {

constexpr std::uint64_t kSampleSize = 4096;

/// Evenly spread.
std::vector<std::uint64_t> sample_of(const Difference& difference) {
  const BitSet& set = difference.components;
  // Odd, so that it does not fall in step with a row's length.
  const std::uint64_t stride = (difference.count - 1) / kSampleSize + 1 | 1;
  std::vector<std::uint64_t> sample;
  std::uint64_t seen = 0;
  for (std::uint64_t at = set.next(0); at < set.size(); at = set.next(at + 1)) {
    if (seen++ % stride == 0) sample.push_back(at);
  }
  return sample;
}

std::vector<double> values_at(const std::vector<std::uint64_t>& sample, const Array& array) {
  const Scalar scalar = array.type.element.scalar;
  std::vector<double> values(sample.size());
  std::ranges::transform(sample, values.begin(), [&](std::uint64_t component) {
    return to_double(load_number(scalar, &array.data[component * size_of(scalar)]));
  });
  return values;
}

}  // namespace

Trials::Trials(const Witness& witness, const RunSetup& setup, std::size_t launch, bool has_race,
               std::vector<Difference> differences)
    : witness_(witness),
      control_(*setup.options.control),
      launch_(launch),
      time_limit_(setup.timeout),
      differences_(std::move(differences)) {
  const Stopwatch clock;
  launch_as({});
  // A spoiled value may make a loop endless.
  time_limit_ = std::min(time_limit_.value_or(HUGE_VAL), 5 + 20 * clock.seconds());
  needs_one_thread_ = has_race || !unspecified_ops(emulator::UnspecifiedOp::Kind::Atomic).empty();
  for (Difference& difference : differences_) {
    const Array plain = result_for(difference);
    const auto distance = [&](const Side& side) {
      return compare(plain, side.values, difference.tolerance).differing;
    };
    if (distance(difference.sides[0]) < distance(difference.sides[1]))
      std::swap(difference.sides[0], difference.sides[1]);
    samples_.push_back(sample_of(difference));
  }
  done_[{}] = collect();
}

std::vector<emulator::UnspecifiedOp> Trials::unspecified_ops(emulator::UnspecifiedOp::Kind kind) const {
  std::vector<emulator::UnspecifiedOp> chosen;
  std::ranges::copy_if(unspecified_ops_, std::back_inserter(chosen),
                       [&](const emulator::UnspecifiedOp& unspecified) { return unspecified.kind == kind; });
  return chosen;
}

std::vector<double> Trials::wanted(std::size_t difference) const {
  return values_at(samples_[difference], differences_[difference].target().values);
}

void Trials::launch_as(const Key& key) {
  witness_.inputs.restore();
  const emulator::LaunchOptions how{.experiment =
                                        emulator::Experiment{key.first, key.second, needs_one_thread_}};
  {
    const TimeLimit limit(control_, time_limit_);
    Report ignored;
    witness_.run.step(launch_, ignored, {}, [&](const Launch& launch) -> Outcome {
      emulator::LaunchResult result = witness_.emulator.run(launch, how);
      if (done_.empty()) unspecified_ops_ = std::move(result.unspecified_ops);
      return result;
    });
  }
  if (control_.cancel == CancelReason::Interrupt) throw BackendError("the search was interrupted");
}

Array Trials::result_for(const Difference& difference) const {
  Array result = witness_.run.read(*difference.buffer);
  leave_out(result, difference.target().values, difference.written);
  return result;
}

std::vector<Trial> Trials::collect() {
  std::vector<Trial> trials;
  for (std::size_t i = 0; i < differences_.size(); ++i) {
    const Difference& difference = differences_[i];
    const Array result = result_for(difference);
    trials.push_back({values_at(samples_[i], result),
                      compare(result, difference.target().values, difference.tolerance).differing});
  }
  return trials;
}

const Trial& Trials::run(std::size_t difference, const emulator::Variation& variation,
                         std::optional<std::uint64_t> seed) {
  const Key key(variation, seed);
  if (!done_.contains(key)) {
    launch_as(key);
    done_[key] = collect();
  }
  return done_[key][difference];
}

}  // namespace kernscope::core
