#include <algorithm>

#include "emulator/runtime/sync/warp_collectives.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace kernscope::core::emulator {
namespace {

using Permute = void (*)(const std::uint32_t* values, const std::uint32_t* sources, std::uint32_t* results);

void permute_by_lane(const std::uint32_t* values, const std::uint32_t* sources, std::uint32_t* results) {
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) results[lane] = values[sources[lane] % kWarpSize];
}

[[gnu::always_inline]] inline bool holds_only(WarpWords::Lanes first, std::size_t count,
                                              std::uint32_t value) {
  std::uint32_t differences = 0;
  for (const std::uint32_t word : std::span(first.data(), count)) differences |= word ^ value;
  return differences == 0;
}

/// Inlined, so that it is compiled for its caller's instruction set.
template <Permute kPermute>
[[gnu::always_inline]] inline bool shuffle_with(const WarpWords& words, std::uint32_t warps) {
  const std::size_t count = std::size_t{warps} * kWarpSize;
  if (!holds_only(words.row(kMaskRow), count, kWholeWarp)) return false;
  if (words.tracks_definedness()) {
    if (!holds_only(words.unwritten_input(0), count, 0) || !holds_only(words.unwritten_input(1), count, 0))
      return false;
    std::fill_n(words.unwritten_output(0).data(), count, 0);
    std::fill_n(words.row(kOutputOriginRow).data(), count, 0);
  }
  const std::uint32_t* values = words.input(0).data();
  const std::uint32_t* sources = words.input(1).data();
  std::uint32_t* results = words.output(0).data();
  for (std::size_t at = 0; at < count; at += kWarpSize) kPermute(values + at, sources + at, results + at);
  return true;
}

#ifdef __x86_64__
/// One instruction permutes eight lanes. Bits 3 and 4 of a source choose among the warp's four eights.
[[gnu::target("avx2")]] void permute_by_eight(const std::uint32_t* values, const std::uint32_t* sources,
                                              std::uint32_t* results) {
  const auto* eights = reinterpret_cast<const float*>(values);
  const __m256 first = _mm256_loadu_ps(eights);
  const __m256 second = _mm256_loadu_ps(eights + 8);
  const __m256 third = _mm256_loadu_ps(eights + 16);
  const __m256 fourth = _mm256_loadu_ps(eights + 24);
  for (std::uint32_t lane = 0; lane < kWarpSize; lane += 8) {
    const __m256i from = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(sources + lane));
    const __m256 bit_3 = _mm256_castsi256_ps(_mm256_slli_epi32(from, 28));
    const __m256 bit_4 = _mm256_castsi256_ps(_mm256_slli_epi32(from, 27));
    const __m256 low = _mm256_blendv_ps(_mm256_permutevar8x32_ps(first, from),
                                        _mm256_permutevar8x32_ps(second, from), bit_3);
    const __m256 high = _mm256_blendv_ps(_mm256_permutevar8x32_ps(third, from),
                                         _mm256_permutevar8x32_ps(fourth, from), bit_3);
    _mm256_storeu_ps(reinterpret_cast<float*>(results + lane), _mm256_blendv_ps(low, high, bit_4));
  }
}

[[gnu::target("avx2")]] bool shuffle_with_avx2(const WarpWords& words, std::uint32_t warps) {
  return shuffle_with<permute_by_eight>(words, warps);
}
#endif

}  // namespace

bool shuffle_full_warps(const WarpWords& first, std::uint32_t warps) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return shuffle_with_avx2(first, warps);
#endif
  return shuffle_with<permute_by_lane>(first, warps);
}

}  // namespace kernscope::core::emulator
