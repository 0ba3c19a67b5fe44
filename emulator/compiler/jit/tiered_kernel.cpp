#include "emulator/compiler/jit/tiered_kernel.hpp"

#include <llvm/ADT/ScopeExit.h>

#include "emulator/compiler/ir/deep_stack.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::emulator {
namespace {

// An estimate of the seconds that optimising takes.
constexpr double kCostOfRegion = 8e-3;
constexpr double kCostOfInstruction = 60e-6;

// The share of that which a region must take in quick code first. It starts low, since a short wait is not
// felt and the cache repays it, and rises with each second that the kernel, or the whole process, has cost.
constexpr double kLeastShare = 0.03;
constexpr double kShareForEachSecond = 0.4;
constexpr double kMostShare = 0.5;

/// What an earlier run has left in quick code stays there unless it clearly has more to do now.
constexpr double kPatienceWithCachedCode = 3;

/// One slow moment, such as a page fault, must not count for a whole launch.
constexpr double kMostForecast = 8;

/// A work-item cannot leave quick code in the middle of a loop. Where it may be most of its launch, a region
/// with a long loop is therefore optimised at once, if that costs little.
constexpr std::uint64_t kFewItems = 16;
constexpr double kLittleCost = 0.1;

/// Each unit has a price of its own, so small regions are compiled with those that follow them.
constexpr std::uint64_t kInstructionsInBatch = 5'000;
/// Each has a copy of the whole kernel.
constexpr unsigned kMostCompilers = 4;

/// On the regions of all kernels.
std::atomic<double> seconds_compiling = 0;

}  // namespace

TieredKernel::TieredKernel(const CheckedKernel& checked, KernelLayout fitted, const SizeClass& size_class,
                           bool forces_lanes, CodeStore& quick, CodeStore optimised)
    : CompiledKernel(std::move(fitted)),
      bitcode_(checked.bitcode),
      sizes_(checked.sizes),
      size_class_(size_class),
      forces_lanes_(forces_lanes),
      spent_(sizes_.size()),
      is_in_work_(sizes_.size()),
      quick_(quick),
      optimised_(std::move(optimised)) {
  if (!quick_.units().empty() || !optimised_.units().empty()) patience_ = kPatienceWithCachedCode;
  for (const LoadedUnit& loaded : optimised_.units()) invested_ += cost_of(loaded.unit.points.front());
  catch_up();
}

double TieredKernel::cost_of(std::uint32_t point) const {
  const RegionSize& size = sizes_[point];
  return kCostOfRegion + kCostOfInstruction * static_cast<double>(std::max(size.instructions,
                                                                           size.instructions_with_shortcuts));
}

double TieredKernel::threshold_of(std::uint32_t point) const {
  const double cost = cost_of(point);
  return patience_ * cost *
         std::min(kLeastShare + kShareForEachSecond * (std::max<double>(invested_, seconds_compiling) + cost),
                  kMostShare);
}

std::vector<std::uint32_t> TieredKernel::batch_from(std::uint32_t point) const {
  std::vector<std::uint32_t> batch;
  std::uint64_t size = 0;
  for (std::uint32_t next = point; next < sizes_.size(); ++next) {
    const bool has_code = code(next).scalar != nullptr || (next != point && code(next).is_settled());
    if (!layout.suspensions[next].resumes() || has_code || is_in_work_[next]) continue;
    size += sizes_[next].instructions;
    if (size > kInstructionsInBatch && !batch.empty()) break;
    batch.push_back(next);
  }
  return batch;
}

void TieredKernel::catch_up() const {
  const auto new_in = [](const CodeStore& store, std::size_t& published) {
    return store.units().subspan(std::exchange(published, store.units().size()));
  };
  for (const auto& [unit, regions, owner] : llvm::concat<const LoadedUnit>(
           new_in(quick_, quick_published_), new_in(optimised_, optimised_published_))) {
    for (const auto [point, region] : llvm::zip_equal(unit.points, regions)) {
      if (unit.tier == Tier::Quick && code(point).scalar != nullptr) continue;
      RegionCode& version = versions_.emplace_back(code(point));
      (unit.tier == Tier::Wide ? version.wide : version.scalar) = region;
      if (unit.tier == Tier::Wide) version.lanes = layout.lanes;
      version.is_optimised = unit.tier == Tier::Optimised;
      version.may_run_long = sizes_[point].may_run_long;
      version.why_scalar = unit.why_scalar;
      spent_[point] = 0;
      publish(point, version);
    }
  }
}

void TieredKernel::compile(Lock& lock, const std::vector<std::uint32_t>& points, bool optimises,
                           const Demand& demand) const {
  const CompileClock::Running compiling(demand.control.compiling);
  for (const std::uint32_t point : points) is_in_work_[point] = true;
  if (optimises) invested_ += cost_of(points.front());
  has_compiled_.wait(lock, [&] { return busy_compilers_ < kMostCompilers; });
  ++busy_compilers_;
  // One that fails is not put back, since it may have left half a region behind.
  std::unique_ptr<RegionCompiler> compiler =
      idle_compilers_.empty() ? nullptr : idle_compilers_.pop_back_val();
  const llvm::scope_exit finish([&] {
    if (!lock) lock.lock();
    --busy_compilers_;
    for (const std::uint32_t point : points) is_in_work_[point] = false;
    has_compiled_.notify_all();
  });
  lock.unlock();
  const Shortcuts shortcuts =
      sizes_[points.front()].instructions_with_shortcuts != 0 ? Shortcuts::Taken : Shortcuts::LeftOut;
  const Stopwatch clock;
  CodeUnit unit = on_deep_stack([&] {
    if (!compiler) compiler = std::make_unique<RegionCompiler>(bitcode_, layout, size_class_, forces_lanes_);
    return optimises ? compiler->optimised(points.front(), !code(points.front()).is_settled(), shortcuts)
                     : compiler->quick(points);
  });
  seconds_compiling += clock.seconds();
  lock.lock();
  (optimises ? optimised_ : quick_).add(std::move(unit));
  catch_up();
  idle_compilers_.push_back(std::move(compiler));
}

void TieredKernel::provide(std::uint32_t point, const Demand& demand) const {
  const RegionCode* before = &code(point);
  const bool is_wanted = demand.wants_settled_code && !before->is_settled();
  if (before->scalar != nullptr && !is_wanted) return;
  const bool is_risky =
      sizes_[point].may_run_long && demand.work_items <= kFewItems && cost_of(point) <= kLittleCost;
  Lock lock(mutex_);
  catch_up();  // With launches of other sizes.
  while (is_wanted ? !code(point).is_settled() : &code(point) == before) {
    if (!is_in_work_[point]) {
      const bool optimises = is_wanted || is_risky;
      compile(lock, optimises ? std::vector{point} : batch_from(point), optimises, demand);
    } else if (const auto later = batch_from(point);
               !later.empty() && !is_wanted && busy_compilers_ < kMostCompilers) {
      compile(lock, later, false, demand);  // It is better than waiting.
    } else {
      has_compiled_.wait(lock);
    }
  }
}

void TieredKernel::charge(std::uint32_t point, double seconds, const Demand& demand) const {
  const auto& leaders = sizes_[point].leaders;
  const auto leader = llvm::find_if(leaders, [&](std::uint32_t other) { return !code(other).is_settled(); });
  if (leader != leaders.end()) point = *leader;
  const auto groups = static_cast<double>(demand.control.groups_total);
  const double forecast =
      std::clamp(groups / static_cast<double>(demand.control.groups_done + 1), 1.0, kMostForecast);
  const auto is_due = [&] { return !is_in_work_[point] && spent_[point] * forecast >= threshold_of(point); };
  spent_[point] += seconds;
  if (!is_due()) return;
  Lock lock(mutex_);
  if (is_due() && !code(point).is_optimised && demand.control.cancel == CancelReason::None)
    compile(lock, {point}, true, demand);
}

void TieredKernel::save() const {
  const bool has_new_quick_code = quick_.save();
  // They hold much memory, and are seldom needed again.
  if (optimised_.save() || has_new_quick_code) idle_compilers_.clear();
}

}  // namespace kernscope::core::emulator
