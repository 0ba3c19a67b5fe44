#include "model/data/footprint.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

/// `is_in` takes a component's index on each axis.
std::string region(const ArrayType& type, const std::function<bool(const Shape&)>& is_in) {
  BitSet set(type.components());
  for (std::uint64_t i = 0; i < set.size(); ++i) {
    if (is_in(type.index_of(i))) set.add(i);
  }
  return describe_footprint(set, type);
}

TEST(Region, OfALine) {
  const auto line = [](const std::function<bool(std::uint64_t)>& is_in) {
    return region({{}, {1000}}, [&](const Shape& at) { return is_in(at[0]); });
  };
  EXPECT_EQ(line([](auto) { return true; }), "every element");
  EXPECT_EQ(line([](auto i) { return i >= 960; }), "only the last 40 elements");
  EXPECT_EQ(line([](auto i) { return i == 0 || i == 999; }), "only the first element and the last element");
  EXPECT_EQ(line([](auto i) { return i == 7 || i / 10 == 13; }), "only elements 7 and 130 to 139");
  EXPECT_EQ(line([](auto i) { return i % 64 == 63; }), "only one element in every 64, from 63 to 959");
  EXPECT_EQ(line([](auto i) { return i % 100 < 30; }), "only 30 elements in every 100, from 0 to 929");
  EXPECT_EQ(line([](auto i) { return i > 500 && i < 600 && (i % 7 == 0 || i == 590); }),
            "only some elements from 504 to 595");
  EXPECT_EQ(line([](auto i) { return i % 7 == 0 || i == 590; }), "scattered elements throughout");
  EXPECT_EQ(line([](auto i) { return i % 300 != 1 && i != 5; }), "nearly every element");
}

TEST(Region, OfAPicture) {
  const auto picture = [](const std::function<bool(std::uint64_t, std::uint64_t)>& is_in) {
    return region({{}, {50, 70}}, [&](const Shape& at) { return is_in(at[0], at[1]); });
  };
  EXPECT_EQ(picture([](auto, auto x) { return x == 69; }), "only the last column");
  EXPECT_EQ(picture([](auto y, auto) { return y < 2; }), "only the first 2 rows");
  EXPECT_EQ(picture([](auto y, auto x) { return y % 49 == 0 || x % 69 == 0; }), "only the border");
  EXPECT_EQ(picture([](auto y, auto x) { return y == 49 || x > 66; }),
            "only the last row and the last 3 columns");
  EXPECT_EQ(picture([](auto y, auto x) { return y / 16 == 1 && x / 16 == 2; }),
            "only columns 32 to 47 of rows 16 to 31");
  EXPECT_EQ(picture([](auto y, auto x) { return y == 0 && x > 60; }),
            "only the last 9 columns of the first row");
}

TEST(Region, OfVectorsAndVolumes) {
  EXPECT_EQ(region({{Scalar::F32, 3}, {9}}, [](const Shape& at) { return at[1] == 2; }),
            "only the last component");
  EXPECT_EQ(region({{Scalar::F32, 3}, {9}}, [](const Shape& at) { return at[1] < 3; }), "every element");
  EXPECT_EQ(region({{}, {5, 3, 3}}, [](const Shape& at) { return at[0] == 2; }), "only slice 2");
}

}  // namespace
}  // namespace kernscope::core::test
