#include <fmt/format.h>
#include <rapidcheck.h>

#include <numeric>

#include "model/view/array_slice.hpp"
#include "model/view/heat_map.hpp"
#include "model/view/slice_text.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

BufferContents counting(ElementType element, const Shape& shape) {
  BufferContents contents{{{element, shape}}};
  contents.array.data.resize(contents.array.type.bytes());
  for (std::uint64_t index = 0; index < contents.array.type.components(); ++index)
    store_number(element.scalar, Integer{index}, &contents.array.data[index * size_of(element.scalar)]);
  return contents;
}

std::string sliced(const BufferContents& contents, const std::string& subscripts) {
  ArraySlice slice(contents);
  slice.select(subscripts);
  return csv_text(slice);
}

TEST(ArraySlice, ChoosesAsNumPyDoes) {
  const BufferContents block = counting({Scalar::I32}, {2, 3, 4});
  EXPECT_EQ(sliced(block, "[1]"), "12,13,14,15\n16,17,18,19\n20,21,22,23\n");
  EXPECT_EQ(sliced(block, "[-1][0][2]"), "14\n");
  EXPECT_EQ(sliced(block, "[..., 1]"), "1,5,9\n13,17,21\n");
  EXPECT_EQ(sliced(block, "[0, ::-2, 1:99:2]"), "9,11\n1,3\n");
  EXPECT_EQ(sliced(block, "[ : , -2, -1:-9:-3 ]"), "7,4\n19,16\n");
  EXPECT_EQ(sliced(block, "[1:1]"), "");
  EXPECT_EQ(sliced(counting({Scalar::F32, 3}, {2}), ""), "0,1,2\n4,5,6\n") << "the padding is left out";
}

TEST(ArraySlice, ARangeHoldsWhatALoopOverItVisits) {
  EXPECT_TRUE(rc::check([] {
    const int length = *rc::gen::inRange(1, 9);
    const int first = *rc::gen::inRange(-12, 12);
    const int end = *rc::gen::inRange(-12, 12);
    const int step = *rc::gen::element(-3, -2, -1, 1, 2, 5);
    const auto place = [&](int index) {
      return std::clamp(index < 0 ? index + length : index, step < 0 ? -1 : 0,
                        step < 0 ? length - 1 : length);
    };
    std::string expected;
    for (int index = place(first); step > 0 ? index < place(end) : index > place(end); index += step)
      expected += fmt::format("{}\n", index);
    RC_ASSERT(sliced(counting({Scalar::U8}, {static_cast<unsigned>(length)}),
                     fmt::format("[{}:{}:{}]", first, end, step)) == expected);
  }));
}

TEST(ArraySlice, RefusesWhatDoesNotFit) {
  const BufferContents grid = counting({Scalar::U8}, {2, 3});
  for (const auto& [subscripts, text] :
       std::vector<std::pair<std::string, std::string>>{{"[2]", "outside an axis of 2"},
                                                        {"[0,0,0]", "only 2 axes"},
                                                        {"[::0]", "cannot be 0"},
                                                        {"[1.5]", "whole number"},
                                                        {"[1", "not a slice"},
                                                        {"[:::]", "colons"},
                                                        {"[]", "whole number"},
                                                        {"[...,...]", "whole number"}})
    EXPECT_THAT(input_error_of([&] { sliced(grid, subscripts); }), HasSubstr(text)) << subscripts;
  ArraySlice slice(grid);
  EXPECT_THAT(input_error_of([&] { slice.reinterpret({Scalar::U16}); }), HasSubstr("3 bytes"));
  for (const char* shape : {"4", "4,-1", "-1,-1", "0,6", "9999999999999,9999999999999"})
    EXPECT_THROW(slice.reshape(shape), InputError) << shape;
}

TEST(ArraySlice, StatisticsLeaveOutWhatIsNoNumber) {
  BufferContents contents = counting({Scalar::F32}, {2, 3});
  store_float(Scalar::F32, NAN, &contents.array.data[4]);
  store_float(Scalar::F32, INFINITY, &contents.array.data[12]);
  contents.written.assign(24, std::byte{0xff});
  contents.written[21] = std::byte{0x7f};
  const ArraySlice slice(contents);
  EXPECT_EQ(summary_text("x", slice),
            "x: float[2][3]\n6 values: 1 never written, 1 NaN, 1 infinite, 1 zero\n"
            "min 0 at [0][0], max 4 at [1][1], mean 2, std 1.632993\n");
  EXPECT_EQ(csv_text(slice), "0,nan,2\ninf,4,\n");
  EXPECT_THAT(heat_map_text({slice, {}}, 80, false), testing::StartsWith(".N+\nI@?\n"));
  EXPECT_THAT(heat_map_text({slice, {}}, 1, false), testing::StartsWith("N\nI\n"))
      << "a shrunken map hides neither";
}

TEST(ArraySlice, TheLargestIntegersAreToldApart) {
  BufferContents contents = counting({Scalar::U64}, {2});
  store_integer(Scalar::U64, UINT64_MAX - 1, contents.array.data.data());
  store_integer(Scalar::U64, UINT64_MAX, &contents.array.data[8]);
  EXPECT_THAT(summary_text("x", ArraySlice(contents)), HasSubstr("max 18446744073709551615 at [1]"));
}

}  // namespace
}  // namespace kernscope::core::test
