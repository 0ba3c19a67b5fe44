#pragma once

// Optimising a region takes tens of milliseconds, and most regions of most launches run for less than that.
// So a region starts in quick code, which is made when it is first needed, and is timed there. Once it has
// taken long enough, or is about to, the thread that notices optimises it, while the others carry on. All
// tiers are cut from one checked function and keep the same state, so a group can change over between any two
// work-items. Quick code is shared by all local sizes, and optimised code by those of one SizeClass.

#include <condition_variable>
#include <deque>
#include <mutex>

#include "emulator/abi/compiled_kernel.hpp"
#include "emulator/compiler/jit/code_store.hpp"
#include "emulator/compiler/passes/common/size_questions.hpp"

namespace kernscope::core::emulator {

/// A kernel as the passes leave it, for all the local sizes that give its answers.
struct CheckedKernel {
  SizeAnswers answers;
  KernelLayout layout;
  std::string bitcode;
  std::vector<RegionSize> sizes;
};

class TieredKernel final : public CompiledKernel {
 public:
  /// `checked` and `quick` must outlive it, and no other kernel may use `quick` during one of its launches.
  TieredKernel(const CheckedKernel& checked, KernelLayout fitted, const SizeClass& size_class,
               bool forces_lanes, CodeStore& quick, CodeStore optimised);

  void provide(std::uint32_t point, const Demand& demand) const override;
  void charge(std::uint32_t point, double seconds, const Demand& demand) const override;
  void save() const override;

 private:
  using Lock = std::unique_lock<std::mutex>;

  [[nodiscard]] double cost_of(std::uint32_t point) const;
  [[nodiscard]] double threshold_of(std::uint32_t point) const;
  /// The regions from `point` on that need quick code, as many as make one unit.
  [[nodiscard]] std::vector<std::uint32_t> batch_from(std::uint32_t point) const;
  /// Lets go of the lock meanwhile. An optimised unit has one region.
  void compile(Lock& lock, const std::vector<std::uint32_t>& points, bool optimises,
               const Demand& demand) const;
  /// Publishes the units that the stores have gained.
  void catch_up() const;

  const std::string& bitcode_;
  const std::vector<RegionSize>& sizes_;
  const SizeClass size_class_;
  const bool forces_lanes_;
  double patience_ = 1;
  // By point.
  mutable std::vector<std::atomic<double>> spent_;  ///< In quick code.
  mutable std::vector<std::atomic<bool>> is_in_work_;
  mutable std::atomic<double> invested_ = 0;  ///< The cost of all that has been optimised.

  mutable std::mutex mutex_;  ///< For the rest.
  mutable std::condition_variable has_compiled_;
  mutable unsigned busy_compilers_ = 0;
  mutable llvm::SmallVector<std::unique_ptr<RegionCompiler>> idle_compilers_;
  CodeStore& quick_;
  mutable CodeStore optimised_;
  mutable std::size_t quick_published_ = 0;
  mutable std::size_t optimised_published_ = 0;
  mutable std::deque<RegionCode> versions_;  ///< Other threads may still run the older ones.
};

}  // namespace kernscope::core::emulator
