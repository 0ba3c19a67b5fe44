#include "model/view/statistics.hpp"

#include <cmath>

#include <tuple>
#include "model/number.hpp"

namespace kernscope {

Statistics statistics_of(const ArraySlice& slice) {
  Statistics result{.count = slice.size()};
  Number lowest;
  Number highest;
  // Welford's method, with range enough for the squares of any doubles.
  long double mean = 0;
  long double squares = 0;
  for (std::uint64_t position = 0; position < result.count; ++position) {
    if (!slice.is_written(position)) {
      ++result.never_written;
      continue;
    }
    const Number number = load_number(slice.type().element.scalar, slice.stored(position));
    const double value = to_double(number);
    if (!std::isfinite(value)) {
      ++(std::isnan(value) ? result.nans : result.infinities);
      continue;
    }
    if (value == 0) ++result.zeros;
    const bool is_first = result.finite++ == 0;
    if (is_first || number < lowest) std::tie(lowest, result.lowest) = std::pair(number, position);
    if (is_first || number > highest) std::tie(highest, result.highest) = std::pair(number, position);
    const long double distance = value - mean;
    mean += distance / static_cast<long double>(result.finite);
    squares += distance * (value - mean);
  }
  result.mean = static_cast<double>(mean);
  if (result.finite != 0)
    result.deviation = static_cast<double>(std::sqrt(squares / static_cast<long double>(result.finite)));
  return result;
}

}  // namespace kernscope
