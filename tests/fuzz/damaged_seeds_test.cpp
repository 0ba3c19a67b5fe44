// A few seconds' worth of what ./dev fuzz does.

#include <gtest/gtest.h>

#include "model/data/contents.hpp"
#include "tests/fuzz/targets.hpp"

namespace kernscope::core::test {
namespace {

class FuzzedParser : public testing::TestWithParam<FuzzTarget> {};

TEST_P(FuzzedParser, TakesASeedAndRefusesDamageWithAReason) {
  const FuzzTarget& target = GetParam();
  const std::vector<std::string> seeds = target.seeds();
  ASSERT_FALSE(seeds.empty());
  EXPECT_NO_THROW(target.parse(seeds.front()));
  std::uint64_t draws = 0;
  for (int round = 0; round < 300; ++round) {
    std::string input = seeds[round % seeds.size()];
    const auto place = [&] { return split_mix(1, draws++) % input.size(); };
    const std::string piece = input.substr(place(), round % 7);
    input.replace(place(), round % 5, piece);
    EXPECT_NO_THROW(target.try_input(input)) << "round " << round;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, FuzzedParser, testing::ValuesIn(fuzz_targets()),
                         [](const auto& info) { return std::string(info.param.name); });

}  // namespace
}  // namespace kernscope::core::test
