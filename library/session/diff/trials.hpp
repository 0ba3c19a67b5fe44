#pragma once

#include <array>
#include <map>
#include <span>

#include "emulator/experiments.hpp"
#include "library/session/run/run_setup.hpp"
#include "model/support/bit_set.hpp"

namespace kernscope::core {

struct Side {
  std::string name;
  Array values;
};

/// How one launch, given equal inputs, leaves one buffer different.
struct Difference {
  const PlannedBuffer* buffer = nullptr;
  /// The reference and the first side. Trials puts first the one that is further from the plain emulator.
  std::array<Side, 2> sides;
  std::span<const std::byte> written;
  Tolerance tolerance;
  BitSet components;
  std::uint64_t count = 0;

  [[nodiscard]] const Side& target() const { return sides[0]; }
};

/// What an experiment made of a difference.
struct Trial {
  std::vector<double> values;   ///< Of a sample of the differing components.
  std::uint64_t remaining = 0;  ///< How many of all components differ from the target.
};

/// A run in the emulator, and what its buffers held before the launch at hand.
struct Witness {
  PlanRun& run;
  emulator::Emulator& emulator;
  const emulator::SavedContents& inputs;
};

/// Runs one launch again and again on the same inputs, each experiment once for all buffers.
class Trials {
 public:
  Trials(const Witness& witness, const RunSetup& setup, std::size_t launch, bool has_race,
         std::vector<Difference> differences);

  [[nodiscard]] const LaunchPlan& plan() const { return witness_.run.plan(); }
  [[nodiscard]] std::size_t launch() const { return launch_; }
  [[nodiscard]] const std::vector<Difference>& differences() const { return differences_; }
  [[nodiscard]] std::vector<emulator::UnspecifiedOp> unspecified_ops(
      emulator::UnspecifiedOp::Kind kind) const;
  /// The target's values of the sample.
  [[nodiscard]] std::vector<double> wanted(std::size_t difference) const;

  const Trial& run(std::size_t difference, const emulator::Variation& variation = {},
                   std::optional<std::uint64_t> seed = std::nullopt);

 private:
  using Key = std::pair<emulator::Variation, std::optional<std::uint64_t>>;

  void launch_as(const Key& key);
  [[nodiscard]] Array result_for(const Difference& difference) const;
  std::vector<Trial> collect();

  Witness witness_;
  RunControl& control_;
  std::size_t launch_;
  /// On several threads, races and atomics would move values that the experiment did not.
  bool needs_one_thread_ = true;
  std::optional<double> time_limit_;
  std::vector<Difference> differences_;
  std::vector<std::vector<std::uint64_t>> samples_;
  std::vector<emulator::UnspecifiedOp> unspecified_ops_;
  std::map<Key, std::vector<Trial>> done_;
};

}  // namespace kernscope::core
