#include "model/data/compare.hpp"

#include <fmt/format.h>

#include <future>
#include <utility>

#include "model/data/compare_block.hpp"
#include "model/data/footprint.hpp"
#include "model/support/cores.hpp"
#include "model/support/mapped.hpp"

#ifdef __x86_64__
#define KERNSCOPE_WIDE_VECTORS [[gnu::target("avx2")]]
#define KERNSCOPE_HAS_WIDE_VECTORS __builtin_cpu_supports("avx2")
#else
#define KERNSCOPE_WIDE_VECTORS
#define KERNSCOPE_HAS_WIDE_VECTORS false
#endif

namespace kernscope::core {
namespace {

namespace block = compare_block;

constexpr std::size_t kWorstListed = 5;

using Judge = void (*)(const std::byte*, const std::byte*, const Tolerance&, block::Result&);

template <class Format>
KERNSCOPE_WIDE_VECTORS void judge_wide(const std::byte* got, const std::byte* expected,
                                       const Tolerance& tolerance, block::Result& result) {
  block::Judge<Format>::run(got, expected, tolerance, result);
}

template <class Format>
KERNSCOPE_WIDE_VECTORS double largest_magnitude_wide(const std::byte* values, std::size_t count) {
  return block::largest_magnitude<Format>(values, count);
}

template <class Format>
Judge judge_for() {
  return KERNSCOPE_HAS_WIDE_VECTORS ? judge_wide<Format> : block::Judge<Format>::run;
}

Judge judge_for(Scalar scalar) {
  using block::IntegerFormat;
  // In the order of Scalar.
  static const std::array judges{judge_for<IntegerFormat<std::int8_t>>(),
                                 judge_for<IntegerFormat<std::uint8_t>>(),
                                 judge_for<IntegerFormat<std::int16_t>>(),
                                 judge_for<IntegerFormat<std::uint16_t>>(),
                                 judge_for<IntegerFormat<std::int32_t>>(),
                                 judge_for<IntegerFormat<std::uint32_t>>(),
                                 judge_for<IntegerFormat<std::int64_t>>(),
                                 judge_for<IntegerFormat<std::uint64_t>>(),
                                 judge_for<block::Half>(),
                                 judge_for<block::Brain>(),
                                 judge_for<block::Single>(),
                                 judge_for<block::Double>()};
  return judges.at(static_cast<std::size_t>(scalar));
}

/// 64 bytes of 0 or 1, as bits.
std::uint64_t packed(const std::uint8_t* flags) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < 8; ++i) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + 8 * i, sizeof eight);
    bits |= (eight * 0x0102040810204080) >> 56 << (8 * i);
  }
  return bits;
}

/// Keeps the few indices with the largest errors, of which the earlier win ties.
class Worst {
 public:
  void offer(double error, std::uint64_t index) {
    if (entries_.size() == kWorstListed && error <= entries_.back().first) return;
    entries_.insert(std::ranges::upper_bound(entries_, error, std::greater(), &Entry::first), {error, index});
    if (entries_.size() > kWorstListed) entries_.pop_back();
  }

  void offer(const Worst& later) {
    for (const auto& [error, index] : later.entries_) offer(error, index);
  }

  [[nodiscard]] std::vector<std::uint64_t> indices() const { return mapped(entries_, &Entry::second); }

 private:
  using Entry = std::pair<double, std::uint64_t>;
  std::vector<Entry> entries_;
};

/// What some blocks add up to.
struct Tally {
  std::uint64_t differing = 0;
  std::array<double, 3> largest{};  ///< Absolute, relative and in ulp.
  std::array<std::uint64_t, kUlpBars.size()> above{};
  Worst worst_blocks;

  void add(const std::array<double, 3>& errors, const auto& counts) {
    std::ranges::transform(largest, errors, largest.begin(),
                           [](double a, double b) { return std::max(a, b); });
    std::ranges::transform(above, counts, above.begin(), std::plus());
  }
};

/// Runs `work(start, end)` on parts of `count` values, in parallel if there are many. Parts start on blocks.
template <class Work>
auto in_parts(std::uint64_t count, const Work& work) {
  constexpr std::uint64_t kWorthAThread = 1 << 20;
  constexpr unsigned kMostThreads = 8;
  static const unsigned cores = std::min(available_cores(), kMostThreads);
  const std::uint64_t step = std::max(kWorthAThread, (count / cores / block::kSize + 1) * block::kSize);
  std::vector<std::future<decltype(work(0, 0))>> parts;
  for (std::uint64_t start = 0; start < count; start += step) {
    const auto policy = start == 0 ? std::launch::deferred : std::launch::async;
    parts.push_back(std::async(policy, work, start, std::min(start + step, count)));
  }
  return parts;
}

class Comparer {
 public:
  Comparer(const Array& got, const Array& expected, const Tolerance& tolerance)
      : got_(got),
        expected_(expected),
        tolerance_(tolerance),
        size_(size_of(got.type.element.scalar)),
        components_(got.type.components()),
        judge_(judge_for(got.type.element.scalar)) {}

  Tally scan(std::uint64_t start, std::uint64_t end, BitSet& differing) {
    Tally tally;
    for (; start < end; start += block::kSize) {
      if (!judge_block(start)) continue;
      tally.add({block_.largest_error, block_.largest_relative_error, block_.largest_ulp_error},
                block_.above);
      const std::uint64_t failing = mark_failures(start, differing);
      tally.differing += failing;
      if (failing != 0) tally.worst_blocks.offer(block_.largest_failing_error, start);
    }
    return tally;
  }

  std::vector<std::uint64_t> worst_in(std::vector<std::uint64_t> blocks) {
    std::ranges::sort(blocks);
    block_.lists_errors = true;
    Worst worst;
    for (const std::uint64_t start : blocks) {
      judge_block(start);
      for (std::size_t i = 0; i < block::kSize; ++i) {
        if (block_.fails[i] != 0) worst.offer(block_.errors[i], start + i);
      }
    }
    return worst.indices();
  }

 private:
  /// Returns false, having done nothing, if the two are identical there.
  bool judge_block(std::uint64_t start) {
    const std::byte* got = &got_.data[start * size_];
    const std::byte* expected = &expected_.data[start * size_];
    const std::size_t count = std::min<std::uint64_t>(block::kSize, components_ - start);
    if (std::memcmp(got, expected, count * size_) == 0) return false;
    if (count == block::kSize && got_.type.element.width != 3) {
      judge_(got, expected, tolerance_, block_);
      return true;
    }
    // What is beyond the end, and a 3-vector's padding, become zeros on both sides.
    std::array<std::array<std::byte, block::kSize * sizeof(double)>, 2> copies{};
    std::memcpy(copies[0].data(), got, count * size_);
    std::memcpy(copies[1].data(), expected, count * size_);
    for (std::size_t i = 3; got_.type.element.width == 3 && i < count; i += 4) {
      for (auto& copy : copies) std::memset(&copy[i * size_], 0, size_);
    }
    judge_(copies[0].data(), copies[1].data(), tolerance_, block_);
    return true;
  }

  std::uint64_t mark_failures(std::uint64_t start, BitSet& differing) const {
    std::uint64_t count = 0;
    for (std::size_t i = 0; i < block::kSize; i += BitSet::kWordBits) {
      const std::uint64_t bits = packed(&block_.fails[i]);
      if (bits != 0) differing.add_word(start + i, bits);
      count += std::popcount(bits);
    }
    return count;
  }

  const Array& got_;
  const Array& expected_;
  const Tolerance& tolerance_;
  std::size_t size_;
  std::uint64_t components_;
  Judge judge_;
  block::Result block_{};
};

/// The largest finite magnitude, but at most 1.
template <class Format>
double scale_of(const Bytes& data) {
  constexpr std::uint64_t kStep = 1 << 14;
  constexpr std::size_t kSize = sizeof(typename Format::Bits);
  const auto largest =
      KERNSCOPE_HAS_WIDE_VECTORS ? largest_magnitude_wide<Format> : block::largest_magnitude<Format>;
  const auto scan = [&](std::uint64_t start, std::uint64_t end) {
    double scale = 0;
    for (; start < end && scale < 1; start += kStep)
      scale = std::max(scale, largest(&data[start * kSize], std::min(kStep, end - start)));
    return scale;
  };
  double scale = 0;
  for (auto& part : in_parts(data.size() / kSize, scan)) scale = std::max(scale, part.get());
  return std::min(scale, 1.0);
}

}  // namespace

std::string to_string(const Tolerance& tolerance) {
  if (tolerance.bits) return "identical bits";
  std::vector<std::string> bounds;
  if (tolerance.abs > 0) bounds.push_back(fmt::format("abs {:.3g}", tolerance.abs));
  if (tolerance.rel > 0) bounds.push_back(fmt::format("rel {:.3g}", tolerance.rel));
  if (tolerance.ulp > 0) bounds.push_back(fmt::format("{} ulp", tolerance.ulp));
  return bounds.empty() ? "exact" : fmt::format("{}", fmt::join(bounds, " or "));
}

Comparison compare(const Array& got, const Array& expected, const Tolerance& tolerance, BitSet* differing) {
  BitSet own;
  BitSet& failing = differing != nullptr ? *differing : own;
  failing = BitSet(got.type.components());
  const auto scan = [&](std::uint64_t start, std::uint64_t end) {
    return Comparer(got, expected, tolerance).scan(start, end, failing);
  };
  Tally total;
  for (auto& part : in_parts(failing.size(), scan)) {
    const Tally tally = part.get();
    total.differing += tally.differing;
    total.add(tally.largest, tally.above);
    total.worst_blocks.offer(tally.worst_blocks);
  }

  const ElementType element = got.type.element;
  Comparison result{.compared = failing.size() / element.stored_width() * element.width,
                    .differing = total.differing,
                    .largest_error = total.largest[0],
                    .largest_relative_error = total.largest[1],
                    .largest_ulp_error = total.largest[2]};
  std::uint64_t rest = result.compared;
  for (std::size_t bar = 0; bar < kUlpBars.size(); ++bar)
    result.ulp_histogram.at(bar) = std::exchange(rest, total.above.at(bar)) - total.above.at(bar);
  result.ulp_histogram.back() = rest;
  if (result.differing == 0) return result;
  result.worst = Comparer(got, expected, tolerance).worst_in(total.worst_blocks.indices());
  result.region = describe_footprint(failing, got.type);
  return result;
}

Tolerance default_device_tolerance(const Array& reference) {
  const Scalar scalar = reference.type.element.scalar;
  if (!is_float(scalar)) return {};
  if (size_of(scalar) == 2) return {.ulp = 2};
  // Cancellation leaves errors in proportion to the data, not to the result. The cap keeps one huge
  // value from excusing everything else.
  const bool is_single = scalar == Scalar::F32;
  const double rel = is_single ? 1e-5 : 1e-12;
  return {.abs = rel * (is_single ? scale_of<block::Single> : scale_of<block::Double>)(reference.data),
          .rel = rel};
}

}  // namespace kernscope::core
