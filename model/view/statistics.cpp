#include "model/view/statistics.hpp"

#include <cmath>

#include "model/types/number.hpp"

namespace kernscope::core {
namespace {

class Tally {
 public:
  explicit Tally(const ArraySlice& slice) : slice_(slice), result_{.count = slice.size()} {}

  template <class Sum>
  void add(const ArraySlice::Run& run) {
    std::uint64_t finite = 0;
    std::uint64_t zeros = 0;
    Sum sum = 0;
    for (std::size_t index = 0; index < run.values.size(); ++index) {
      const double value = run.values[index];
      if (!run.written[index] || !std::isfinite(value)) {
        count_special(run.written[index], value);
        continue;
      }
      zeros += value == 0 ? 1 : 0;
      if (value <= low_ || value >= high_) note_extreme(value, run.position + index);
      sum += value;
      ++finite;
    }
    result_.zeros += zeros;
    if (finite != 0) merge(run, finite, sum / static_cast<Sum>(finite));
  }

  Statistics finish() {
    result_.mean = static_cast<double>(mean_);
    if (result_.finite != 0) result_.deviation = static_cast<double>(std::sqrt(squares_ / result_.finite));
    return result_;
  }

 private:
  void count_special(bool is_written, double value) {
    if (!is_written) ++result_.never_written;
    if (is_written) ++(std::isnan(value) ? result_.nans : result_.infinities);
  }

  void note_extreme(double value, std::uint64_t position) {
    // Large integers that differ may be equal as doubles.
    const bool is_rounded = std::fabs(value) >= 0x1p53;
    const auto exact = [&](std::uint64_t at) {
      return load_number(slice_.type().element.scalar, slice_.stored(at));
    };
    if (value < low_ || (value == low_ && is_rounded && exact(position) < exact(result_.lowest)))
      result_.lowest = position;
    if (value > high_ || (value == high_ && is_rounded && exact(position) > exact(result_.highest)))
      result_.highest = position;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }

  /// Each run's squares are taken about its own mean, so that nothing large is subtracted.
  template <class Sum>
  void merge(const ArraySlice::Run& run, std::uint64_t finite, Sum mean) {
    Sum squares = 0;
    for (std::size_t index = 0; index < run.values.size(); ++index) {
      if (run.written[index] && std::isfinite(run.values[index]))
        squares += (run.values[index] - mean) * (run.values[index] - mean);
    }
    const long double share = static_cast<long double>(finite) / (result_.finite + finite);
    squares_ += squares + (mean - mean_) * (mean - mean_) * result_.finite * share;
    mean_ += (mean - mean_) * share;
    result_.finite += finite;
  }

  const ArraySlice& slice_;
  Statistics result_;
  double low_ = INFINITY;
  double high_ = -INFINITY;
  // With range enough for the squares of any doubles.
  long double mean_ = 0;
  long double squares_ = 0;
};

}  // namespace

Statistics statistics_of(const ArraySlice& slice) {
  Tally tally(slice);
  const auto add =
      slice.type().element.scalar == Scalar::F64 ? &Tally::add<long double> : &Tally::add<double>;
  slice.scan([&](const ArraySlice::Run& run) { (tally.*add)(run); });
  return tally.finish();
}

}  // namespace kernscope::core
