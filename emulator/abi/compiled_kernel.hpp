#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "emulator/abi/group_state.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::emulator {

/// The code that resumes from one suspension point, as far as it has been compiled.
struct RegionCode {
  Region scalar = nullptr;
  Region wide = nullptr;  ///< Its range of x starts and ends on multiples of `lanes`.
  unsigned lanes = 1;
  bool is_optimised = false;  ///< The scalar code is.
  bool may_run_long = false;  ///< It has a loop without a small bound.
  std::string why_scalar;

  /// Whether it has the lanes that it will ever have.
  [[nodiscard]] bool is_settled() const { return wide != nullptr || is_optimised; }
};

/// A launch, as the compiler needs to know it.
struct Demand {
  RunControl& control;
  std::uint64_t work_items = 0;
  bool wants_settled_code = false;  ///< The results could show which work-items ran side by side.
};

/// A checked kernel, whose regions get code as they need and deserve it. Any thread may ask for that.
class CompiledKernel : Immovable {
 public:
  explicit CompiledKernel(KernelLayout layout)
      : layout(std::move(layout)), regions_(this->layout.suspensions.size()) {
    for (auto& region : regions_) region = &no_code_;
  }
  virtual ~CompiledKernel() = default;

  [[nodiscard]] const RegionCode& code(std::uint32_t point) const {
    return *regions_[point].load(std::memory_order_acquire);
  }
  /// Gives the region some code that it lacks and the launch wants.
  virtual void provide(std::uint32_t point, const Demand& demand) const = 0;
  /// Counts time that the region has spent in unoptimised code, and may then optimise it.
  virtual void charge(std::uint32_t point, double seconds, const Demand& demand) const = 0;
  /// Puts new code in the cache. No group may be running.
  virtual void save() const = 0;

  const KernelLayout layout;
  mutable bool ran_briefly = false;  ///< The last time; the scheduler then starts it on one thread.

 protected:
  /// `code` must last as long as the kernel.
  void publish(std::uint32_t point, const RegionCode& code) const {
    regions_[point].store(&code, std::memory_order_release);
  }

 private:
  const RegionCode no_code_;
  mutable std::vector<std::atomic<const RegionCode*>> regions_;
};

}  // namespace kernscope::core::emulator
