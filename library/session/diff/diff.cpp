#include "library/session/diff/diff.hpp"

#include <algorithm>

#include "library/session/diff/replay.hpp"
#include "library/session/run/mismatch.hpp"
#include "library/session/run/never_written.hpp"

namespace kernscope::core {
namespace {

class Differ {
 public:
  Differ(PlanRun& first, Reference& reference, const DiffOptions& options)
      : first_(first), reference_(reference), options_(options), plan_(first.plan()) {}

  void run(Report& report) {
    const std::string reference_name = reference_.name();
    for (const PlannedBuffer& buffer : plan_.buffers) comparisons_.push_back(compare_final(buffer));
    if (options_.explains && std::ranges::any_of(comparisons_, differs)) explain();
    for (std::size_t i = 0; i < comparisons_.size(); ++i) {
      if (differs(comparisons_[i])) {
        first_.add(describe_mismatch(comparisons_[i], plan_, {first_.device().name, reference_name},
                                     plan_.buffers[i].where),
                   report);
      }
      report.comparisons.push_back(std::move(comparisons_[i]));
    }
  }

 private:
  static bool differs(const BufferComparison& comparison) { return comparison.result.differing != 0; }

  /// A device cannot tell what was never written, so the emulator is asked, but only if that could matter.
  std::span<const std::byte> written_bits(const PlannedBuffer& buffer, const Array& ours, const Array& theirs,
                                          const Tolerance& tolerance) {
    if (options_.first.is_emulated() && options_.first.options.checks.uninit)
      return first_.written_bits(buffer);
    if (compare(ours, theirs, tolerance).differing == 0) return {};
    if (!checked_run_) {
      const RunSetup setup = options_.first.checked();
      auto run = setup.start(plan_);
      for (std::size_t launch = 0; launch < plan_.launches.size(); ++launch) setup.step(*run, launch);
      checked_run_ = std::move(run);
    }
    return checked_run_->written_bits(buffer);
  }

  /// Returns how many values were left out.
  std::uint64_t leave_out_never_written(const PlannedBuffer& buffer, Array& ours, const Array& theirs,
                                        const Tolerance& tolerance) {
    std::span<const std::byte> written = written_bits(buffer, ours, theirs, tolerance);
    if (differ_where_never_written(ours, theirs, written)) {
      Bytes mended(written.begin(), written.end());
      const Traces traces = trace_writes(plan_, options_.first, {{buffer.name, {}}});
      add_foreign_writes(mended, ours, theirs, traces.at(buffer.name).is_stored);
      written = written_[buffer.name] = std::move(mended);
    }
    return leave_out(ours, theirs, written);
  }

  /// Whatever keeps the emulator from helping, the differences are still reported.
  template <class Work>
  void attempt(const Work& work) {
    if (!obstacle_.empty()) return;
    try {
      work();
    } catch (const InputError& error) {
      obstacle_ = error.what();
    } catch (const BackendError& error) {
      obstacle_ = error.what();
    }
  }

  BufferComparison compare_final(const PlannedBuffer& buffer) {
    Array ours = first_.read(buffer);
    const Array theirs = reference_.after(plan_.launches.size() - 1, buffer);
    const Tolerance tolerance = tolerance_for(buffer, options_.tolerance, theirs);
    std::uint64_t never_written = 0;
    attempt([&] { never_written = leave_out_never_written(buffer, ours, theirs, tolerance); });
    BufferComparison comparison = compare_buffer(plan_, buffer, ours, theirs, tolerance);
    comparison.tolerance_from = options_.tolerance ? options_.tolerance_from : "default";
    if (buffer.tolerance) comparison.tolerance_from = "launch file";
    comparison.never_written = never_written;
    comparison.result.compared -= never_written;
    comparison.result.ulp_histogram.front() -= never_written;
    return comparison;
  }

  void find_writers() {
    std::map<std::string, std::vector<std::uint64_t>> offsets;
    for (std::size_t i = 0; i < comparisons_.size(); ++i) {
      for (const std::uint64_t component : comparisons_[i].result.worst)
        offsets[comparisons_[i].buffer].push_back(component * size_of(plan_.buffers[i].type.element.scalar));
    }
    const Traces traces = trace_writes(plan_, options_.first, offsets);
    for (BufferComparison& comparison : comparisons_) {
      for (std::size_t i = 0; i < comparison.worst.size(); ++i)
        comparison.worst[i].writer =
            traces.at(comparison.buffer).writers.at(offsets.at(comparison.buffer)[i]);
    }
  }

  void explain() {
    checked_run_.reset();
    Replay replay{first_, reference_, options_, written_};
    for (const BufferComparison& comparison : comparisons_) {
      if (differs(comparison)) replay.wanted.insert(comparison.buffer);
    }
    std::vector<Explanation> found;
    attempt([&] {
      find_writers();
      explain_launches(replay, found);
    });
    const Explanation none{.message = obstacle_.empty() ? "unknown; when run again launch by launch, the two "
                                                          "sides agree, so one of them varies from run to run"
                                                        : "not tested, because " + obstacle_};
    for (BufferComparison& comparison : comparisons_) {
      if (!differs(comparison)) continue;
      comparison.explanation = none;
      if (found.empty()) continue;
      const auto own = std::ranges::find(found, comparison.buffer, &Explanation::buffer);
      comparison.first_differing_launch = found.front().launch;
      comparison.explanation = own != found.end() ? *own : found.front();
    }
  }

  PlanRun& first_;
  Reference& reference_;
  const DiffOptions& options_;
  const LaunchPlan& plan_;
  std::vector<BufferComparison> comparisons_;  ///< One for each of the plan's buffers.
  std::map<std::string, Bytes> written_;       ///< For buffers whose never-written bits differ.
  std::unique_ptr<PlanRun> checked_run_;
  std::string obstacle_;
};

}  // namespace

void compare_runs(PlanRun& first, Reference& reference, const DiffOptions& options, Report& report) {
  Differ(first, reference, options).run(report);
}

}  // namespace kernscope::core
