#include <rapidcheck.h>

#include "tests/library/backends.hpp"

namespace kernscope::test {
namespace {

ON_EACH_BACKEND(Arrays);

TEST_P(Arrays, KeepTheirValuesShapeAndType) {
  const auto x = to_device(std::vector<double>{1.5, -2, 3, 4, 5, 6}, {2, 3}, backend());
  EXPECT_EQ(x.shape(), (Shape{2, 3}));
  EXPECT_EQ(x.type().name(), "double");
  EXPECT_TRUE(x.backend() == backend());
  EXPECT_THAT(x.get(), ElementsAre(1.5, -2, 3, 4, 5, 6));
  x.set({6, 5, 4, 3, 2, 1});
  EXPECT_THAT(x[1].get(), ElementsAre(3, 2, 1));
  EXPECT_THAT(zeros_like(x).get(), ElementsAre(0, 0, 0, 0, 0, 0));
  EXPECT_EQ(empty_like(x).shape(), x.shape());
  EXPECT_TRUE(zeros_like(x.transposed()).is_column_major());
  EXPECT_THAT(zeros<int>({}, backend()).get(), ElementsAre(0));
  EXPECT_THAT(zeros<int>({3, 0}, backend()).transposed().get(), IsEmpty());
}

TEST_P(Arrays, AreZeroEvenWhereOthersHaveJustBeen) {
  for (int round = 0; round < 3; ++round) {
    EXPECT_THAT(zeros<int>(5000, backend()).get(), Each(0));
    std::ignore = counting(5000);
  }
}

TEST_P(Arrays, ViewsShareTheirMemory) {
  const auto x = counting({3, 4});
  EXPECT_THAT(x.slice({{1}, {1, -1}}).get(), ElementsAre(5, 6, 9, 10));
  EXPECT_THAT(x.slice({{.step = -2}, {.step = 3}}).get(), ElementsAre(8, 11, 0, 3));
  EXPECT_THAT(x.transposed()[-1].get(), ElementsAre(3, 7, 11));
  EXPECT_THAT(x.reshape({2, 6})[1].get(), ElementsAre(6, 7, 8, 9, 10, 11));
  x.transposed()[0].set({-1, -2, -3});
  EXPECT_THAT(x.get(), ElementsAre(-1, 1, 2, 3, -2, 5, 6, 7, -3, 9, 10, 11));
  EXPECT_THAT(x[0].view<std::uint32_t>().get(), ElementsAre(0xffffffff, 1, 2, 3));
  EXPECT_EQ(x.view<std::uint8_t>().shape(), (Shape{3, 16}));
  EXPECT_THAT((x.slice({{}, {2}}).view<std::array<int, 2>>().get()),
              ElementsAre(std::array{2, 3}, std::array{6, 7}, std::array{10, 11}));
}

TEST_P(Arrays, HoldStructsOfAnySize) {
  struct Pixel {
    std::uint8_t red, green, blue;
  };
  const auto pixels = to_device(std::vector<Pixel>{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, backend());
  EXPECT_THAT(transpose(pixels.slice({{.step = -2}})).view<std::uint8_t>().get(),
              ElementsAre(7, 8, 9, 1, 2, 3));
}

TEST_P(Arrays, HashFollowsTheContents) {
  const auto x = counting({2, 2});
  const std::string before = x.hash();
  EXPECT_EQ(before, counting(4).hash());
  EXPECT_NE(before, x.transposed().hash());
  backend().build(add_step()).global(4)(x);
  EXPECT_NE(x.hash(), before);
}

TEST_P(Arrays, AreFreedWithTheirLastOwner) {
  Array<int> row;
  {
    const auto x = counting({4, 256});
    row = x[3];
  }
  EXPECT_EQ(backend().allocated_bytes(), 4096);
  EXPECT_EQ(row.get().front(), 768);
  backend().build(add_step()).global(256)(std::exchange(row, {}));
  backend().wait();
  EXPECT_EQ(backend().allocated_bytes(), 0);
}

TEST_P(Arrays, AnySliceHasTheElementsThatItsRangesName) {
  const auto x = counting({5, 7});
  EXPECT_TRUE(rc::check([&] {
    std::array<Range, 2> ranges;
    std::array<std::vector<int>, 2> indices;
    for (const int axis : {0, 1}) {
      const int extent = axis == 0 ? 5 : 7;
      const int start = *rc::gen::inRange(0, extent);
      const int stop = *rc::gen::inRange(0, extent + 1);
      const int step = *rc::gen::element(1, 2, 3, 100, -1, -2);
      ranges.at(axis) = {*rc::gen::element(start, start - extent), stop, step};
      for (int i = start; step > 0 ? i < stop : i > stop; i += step) indices.at(axis).push_back(i);
    }
    std::vector<int> expected;
    for (const int row : indices[0]) {
      for (const int column : indices[1]) expected.push_back(7 * row + column);
    }
    RC_ASSERT(x.slice({ranges[0], ranges[1]}).get() == expected);
  }));
}

TEST(Array, KeepsItsBackendOpen) {
  const auto x = to_device(std::vector{1, 2}, Backend("emulator"));
  EXPECT_THAT(sum(x, 0).get(), ElementsAre(3));
}

TEST(Array, RefusesWhatItCannotDo) {
  const Backend emulator("emulator");
  const auto x = zeros<int>({2, 3}, emulator);
  EXPECT_REFUSED(InputError, x.set({1, 2}), "shape (2, 3) has 6 elements, but the host side has 2");
  EXPECT_REFUSED(InputError, x[2], "index 2 is outside axis 0, which has 2 elements");
  EXPECT_REFUSED(InputError, x.slice({{}, {0, 4}}), "index 4 is outside axis 1");
  EXPECT_REFUSED(InputError, x.slice({{}, {}, {}}), "has no axis 2");
  EXPECT_REFUSED(InputError, x.slice({{.step = 0}}), "step cannot be 0");
  EXPECT_REFUSED(InputError, x.reshape(7), "shape (7) has another size than (2, 3)");
  EXPECT_REFUSED(InputError, x.transposed().reshape(6), "only a row-major array");
  EXPECT_REFUSED(InputError, x.transposed({0, 0}), "does not name each axis");
  EXPECT_REFUSED(InputError, x.view<double>(), "cannot be seen as double");
  EXPECT_REFUSED(InputError, x.transposed().view<char>(), "cannot be seen as char");
  EXPECT_REFUSED(InputError, Array<float>(x), "holds int, not float");
  EXPECT_REFUSED(InputError, Array<int>().get(), "never given a value");
  EXPECT_REFUSED(InputError, zeros<int>(-1, emulator), "cannot be negative");
  EXPECT_REFUSED(LimitError, empty<int>({1 << 30, 1 << 30, 1 << 30}, emulator), "larger than the limit");
  EXPECT_REFUSED(WrongBackendError, copy(x, zeros<int>({2, 3}, Backend("emulator"))), "opened another time");
}

TEST(Array, NeverWrittenValuesStaySoThroughCopiesAndViews) {
  const Backend emulator("emulator");
  const Kernel add = emulator.build(add_step());
  const auto x = empty<int>({2, 4}, emulator);
  x[0].set({1, 2, 3, 4});
  const auto turned = transpose(transpose(x));
  EXPECT_THAT(add.global(4)(turned[0]), RunsClean());
  EXPECT_EQ(add.global(4)(turned[1]).findings().at(0).kind, "uninitialized");
  EXPECT_THAT(add.global(8)(zeros_like(x)), RunsClean());
  emulator.wait();
}

}  // namespace
}  // namespace kernscope::test
