#include <rapidcheck.h>

#include <bitset>

#include "model/types/offset_set.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

constexpr std::size_t kOffsets = 4096;
using PlainSet = std::bitset<kOffsets>;

std::pair<OffsetSet, PlainSet> any_set() {
  std::pair<OffsetSet, PlainSet> sets;
  const auto length = [] { return *rc::gen::inRange<std::size_t>(0, *rc::gen::element(3, 70, 400)); };
  for (std::size_t at = length(); at < kOffsets / 4; at += length() + 1) {
    const std::size_t size = length();
    sets.first.append(at, size);
    for (const std::size_t end = at + size; at < end; ++at) sets.second.set(at);
    at -= std::min<std::size_t>(size, 1);
  }
  return sets;
}

PlainSet plain(const OffsetSet& set) {
  PlainSet bits;
  set.for_each_range([&](std::uint64_t start, std::uint64_t size) {
    RC_ASSERT(size != 0U && (start == 0 || !bits[start - 1]));
    for (std::uint64_t at = start; at < start + size; ++at) bits.set(at);
    return true;
  });
  return bits;
}

TEST(OffsetSet, AgreesWithABitForEachOffset) {
  EXPECT_TRUE(rc::check([] {
    const auto [a, plain_a] = any_set();
    const auto [b, plain_b] = any_set();
    RC_ASSERT(plain(a | b) == (plain_a | plain_b));
    RC_ASSERT(plain(a & b) == (plain_a & plain_b));
    RC_ASSERT(plain(a - b) == (plain_a & ~plain_b));
    RC_ASSERT(((a - b) | (a & b)) == a);
    RC_ASSERT(a.meets(b) == (plain_a & plain_b).any());
    RC_ASSERT(a.count() == plain_a.count());
    RC_ASSERT(a.empty() || (plain_a[a.first()] && plain_a[a.end() - 1] && (plain_a >> a.end()).none()));
    const auto start = *rc::gen::inRange<std::size_t>(0, 1000);
    const auto size = *rc::gen::inRange<std::size_t>(0, 200);
    RC_ASSERT(plain(a.moved_by(start)) == plain_a << start);
    OffsetSet joined = a;
    joined.append(b, kOffsets / 2);
    RC_ASSERT(joined == (a | b.moved_by(kOffsets / 2)));
    RC_ASSERT(a.meets(start, size) == (plain_a & plain(OffsetSet(start, size))).any());
    for (std::size_t block = 0; block < 8; ++block) {
      const std::size_t count = (plain_a & plain(OffsetSet(block * 128, 128))).count();
      RC_ASSERT(a.blocks_met(128).contains(block) == (count != 0));
      RC_ASSERT(a.blocks_filled(128).contains(block) == (count == 128));
    }
  }));
}

}  // namespace
}  // namespace kernscope::core::test
