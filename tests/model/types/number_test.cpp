#include <rapidcheck.h>

#include <array>
#include <bit>
#include <cmath>

#include "model/data/contents.hpp"
#include "model/types/number.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

std::uint16_t encode(Scalar scalar, double value) {
  std::array<std::byte, 2> bytes{};
  store_float(scalar, value, bytes.data());
  return std::bit_cast<std::uint16_t>(bytes);
}

double decode(Scalar scalar, unsigned bits) {
  return to_double(
      load_number(scalar, std::bit_cast<std::array<std::byte, 2>>(static_cast<std::uint16_t>(bits)).data()));
}

std::string storing(Scalar scalar, const Number& number) {
  std::array<std::byte, 8> bytes{};
  return input_error_of([&] { store_number(scalar, number, bytes.data()); });
}

TEST(ElementType, ReadsAllThreeSpellings) {
  EXPECT_EQ(parse_element_type("float4"), (ElementType{Scalar::F32, 4}));
  EXPECT_EQ(parse_element_type("f32x4"), (ElementType{Scalar::F32, 4}));
  EXPECT_EQ(parse_element_type("int64"), (ElementType{Scalar::I64, 1}));
  EXPECT_EQ(parse_element_type("BF16"), (ElementType{Scalar::BF16, 1}));
  EXPECT_EQ(parse_element_type("uchar3").size(), 4U);
}

TEST(ElementType, RefusesAmbiguousNamesWithBothSpellings) {
  EXPECT_THAT(input_error_of([] { parse_element_type("int8"); }),
              AllOf(HasSubstr("'i8'"), HasSubstr("'i32x8'")));
  EXPECT_THAT(input_error_of([] { parse_element_type("float16"); }),
              AllOf(HasSubstr("'f16'"), HasSubstr("'f32x16'")));
  for (const char* name : {"uint8", "int16", "uint16"}) EXPECT_THROW(parse_element_type(name), InputError);
  EXPECT_THAT(input_error_of([] { parse_element_type("flaot"); }), HasSubstr("did you mean 'float'"));
}

TEST(ElementType, EveryNameReadsBack) {
  for (int scalar = 0; scalar <= static_cast<int>(Scalar::F64); ++scalar) {
    for (const unsigned width : {1, 2, 3, 4, 8, 16}) {
      const ElementType type{static_cast<Scalar>(scalar), width};
      EXPECT_EQ(parse_element_type(type.name()), type);
    }
  }
}

TEST(Number, ShortFloatsRoundToNearestEven) {
  EXPECT_EQ(encode(Scalar::F16, 1.0), 0x3c00);
  EXPECT_EQ(encode(Scalar::F16, 65520.0), 0x7c00);
  EXPECT_EQ(encode(Scalar::BF16, -2.0), 0xc000);
  for (const auto& [scalar, largest] : {std::pair(Scalar::F16, 0x7bffU), std::pair(Scalar::BF16, 0x7f7fU)}) {
    for (unsigned bits = 0; bits < largest; ++bits) {
      const double middle = (decode(scalar, bits) + decode(scalar, bits + 1)) / 2;
      ASSERT_EQ(encode(scalar, decode(scalar, bits)), bits);
      ASSERT_EQ(encode(scalar, middle), bits + bits % 2);
      ASSERT_EQ(encode(scalar, std::nextafter(middle, 0)), bits);
    }
  }
}

TEST(Number, ValuesThatDoNotFitAreErrors) {
  EXPECT_THAT(storing(Scalar::U8, Integer{256}), HasSubstr("from 0 to 255"));
  EXPECT_THAT(storing(Scalar::U64, Integer{-1}), HasSubstr("does not fit ulong"));
  EXPECT_THAT(storing(Scalar::I32, 2.5), HasSubstr("whole numbers"));
  EXPECT_THAT(storing(Scalar::F32, 1e39), HasSubstr("infinite"));
  EXPECT_EQ(storing(Scalar::I32, 2.0), "(no error)");
  EXPECT_EQ(storing(Scalar::U64, *parse_number("0xffffffffffffffff")), "(no error)");
}

TEST(Contents, RandomFollowsSplitMix64) {
  EXPECT_EQ(split_mix(0, 0), 0xE220A8397B1DCDAFU);
  std::array<std::int32_t, 2> integers{};
  generate(Random{.low = Integer{-10}, .high = Integer{90}}, Scalar::I32, 0,
           std::as_writable_bytes(std::span(integers)));
  EXPECT_THAT(integers,
              ElementsAre(0xE220A8397B1DCDAF % 100 - 10, static_cast<int>(0x6E789E6AA1B965F4 % 100) - 10));
  double real = 0;
  generate(Random{}, Scalar::F64, 0, std::as_writable_bytes(std::span(&real, 1)));
  EXPECT_EQ(real, 0.8833108082136426);
}

TEST(Contents, PiecesMakeTheSameBytesAsTheWhole) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const auto scalar = static_cast<Scalar>(*rc::gen::inRange(0, 12));
    const Contents contents = *rc::gen::element<Contents>(Fill{Integer{7}}, Iota{Integer{3}}, Random{seed});
    const std::size_t cut = size_of(scalar) * *rc::gen::inRange<std::size_t>(1, 300);
    Bytes whole(size_of(scalar) * 300);
    Bytes pieces(whole.size());
    generate(contents, scalar, 0, whole);
    generate(contents, scalar, 0, std::span(pieces).first(cut));
    generate(contents, scalar, cut, std::span(pieces).subspan(cut));
    return whole == pieces;
  }));
}

}  // namespace
}  // namespace kernscope::core::test
