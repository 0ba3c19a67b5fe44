#include <rapidcheck.h>

#include <cmath>

#include "library/session/inspection/compiler_messages.hpp"
#include "model/view/plane.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

SharedContents random_contents(const ArrayType& type) {
  BufferContents contents{{type, Bytes(type.bytes())}};
  generate(Random{}, type.element.scalar, 0, contents.array.data);
  return std::make_shared<BufferContents>(std::move(contents));
}

TEST(Plane, FindsEveryComponentAgainAndAgreesWithAPlainSum) {
  EXPECT_TRUE(rc::check([] {
    const auto shape =
        *rc::gen::container<Shape>(*rc::gen::inRange(1, 5), rc::gen::inRange<std::uint64_t>(1, 6));
    const ArrayType type{{*rc::gen::element(Scalar::F32, Scalar::U8, Scalar::I64, Scalar::F16),
                          *rc::gen::element(1U, 2U, 3U, 4U)},
                         shape};
    const Plane plane(random_contents(type),
                      {*rc::gen::inRange<std::uint64_t>(0, 30), *rc::gen::inRange<std::uint64_t>(0, 9),
                       *rc::gen::arbitrary<bool>()});
    RC_ASSERT(plane.planes() * plane.slice().size() ==
              type.bytes() / type.element.size() * type.element.width);
    double sum = 0;
    for (std::uint64_t position = 0; position < plane.slice().size(); ++position) {
      RC_ASSERT(plane.locate(plane.component(position)) == std::pair(plane.choice().index, position));
      RC_ASSERT(plane.slice().value(position) <= plane.map().range().high);
      RC_ASSERT(plane.colour(position) != colour_of({HeatMap::Kind::NaN}));
      sum += plane.slice().value(position);
    }
    RC_ASSERT(std::fabs(sum / static_cast<double>(plane.slice().size()) - plane.statistics().mean) < 1e-9);
  }));
}

TEST(Plane, ReadsAnIndexByAxesOrStraightThrough) {
  const ArrayType type{{Scalar::F32, 3}, {4, 5}};
  for (const char* text : {"13", "2, 3", "[2][3]", " 2 3 "})
    EXPECT_EQ(parse_component(type, text), 13U * 4) << text;
  for (const char* text : {"", "20", "4, 0", "1, 1, 1", "-1", "x"})
    EXPECT_THROW(parse_component(type, text), InputError) << text;
}

TEST(CompilerMessages, AreFoundInBothCompilersLogs) {
  const std::vector<CompilerMessage> messages = messages_in(
      "a b:1/k.cl:3:14: error: use of 'x': no\n    3 | puts(\"k.cl:9:9: error: quoted\");\nk.cl:1:1: note: "
      "here\n"
      "k (1).cu(12): warning #177-D: unused\n1 error detected in the compilation\n");
  ASSERT_EQ(messages.size(), 2U);
  EXPECT_EQ(messages[0].where, (SourceLocation{"a b:1/k.cl", 3, 14}));
  EXPECT_EQ(messages[0].text, "use of 'x': no");
  EXPECT_EQ(messages[1].where, (SourceLocation{"k (1).cu", 12}));
  EXPECT_EQ(messages[1].severity, Severity::Warning);
}

}  // namespace
}  // namespace kernscope::core::test
