
#include "model/languages/ptx/syntax.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

using Mistakes = std::vector<std::pair<std::string, std::string>>;

void expect_errors(const std::string& head, const Mistakes& mistakes) {
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(input_error_of([&] { ptx::parse(head + mistake.first, "k.ptx"); }),
                HasSubstr(mistake.second));
  }
}

constexpr const char* kHead = ".version 8.0 .target sm_80\n";

TEST(PtxErrors, RefusesUnsupportedHeadersByName) {
  expect_errors("",
                {{"", "1:1: expected '.version'"},
                 {".version 8", "1:10: expected a version"},
                 {".version 10.0", "1:10: PTX ISA 10.0 is not supported"},
                 {".version 8.0\n.entry k {}", "2:1: expected '.target'"},
                 {".version 8.0 .target gfx900", "1:22: unknown target 'gfx900'"},
                 {".version 8.0 .target sm_80 .address_size 32", "1:42: .address_size 32 is not supported"},
                 {"#include \"x\"", "1:1: the preprocessor directive '#include' is not supported"}});
}

TEST(PtxErrors, GivesThePlaceAndCauseInDeclarations) {
  expect_errors(kHead, {{"/* open", "2:1: this comment is never closed"},
                        {".file 1 \"open\n\"", "2:9: this string is never closed"},
                        {".global .u33 x;", "2:9: unexpected '.u33'"},
                        {".global x;", "2:9: expected a type"},
                        {".global .align 3 .u8 x;", "2:16: an alignment must be a power of two"},
                        {".global .u8 x; .const .u8 x;", "2:27: 'x' is already defined, on line 2"},
                        {".global .u8 x[2] = {1, 2, 3};", "2:27: there are more values"},
                        {".global .u32 x = 1.5;", "2:18: a floating-point constant cannot initialise .u32"},
                        {".global .u8 x = y;", "2:17: an address does not fit in .u8"},
                        {".global .u8 x = 0xF0(y);", "2:17: a mask must select one whole byte"},
                        {".shared .u8 x = 1;", "2:13: only a .global or .const"},
                        {".func f {} .func f {}", "2:18: 'f' is already defined"},
                        {".func f; .alias f, g;", "2:20: no function 'g'"},
                        {".entry k(.param .u8 a, .param .u8 a) {}", "2:35: there is already a parameter"},
                        {".section .a { .b32 x-y }", "2:20: 'x' and 'y' must both be labels"}});
}

TEST(PtxErrors, GivesThePlaceAndCauseInBodies) {
  expect_errors(kHead + std::string(".entry k {\n"),
                {{"ret;", "2:10: the body of 'k' is never closed"},
                 {"ret }", "3:5: expected ';'"},
                 {"mov a b;", "3:7: expected ',' or ';', but found 'b'"},
                 {"mov a, ;", "3:8: expected an operand"},
                 {"ld a, [b;", "3:9: expected ']'"},
                 {"mov a, 1 / 0;", "3:10: this constant expression divides by zero"},
                 {"mov a, 1.0 << 2;", "3:12: '<<' works only on integers"},
                 {"mov a, 09;", "3:8: '09' is not a number"},
                 {"mov a, 0f3F80;", "3:8: a 0f constant needs exactly 8"},
                 {"mov a, 18446744073709551616;", "does not fit in 64 bits"},
                 {"mov \xe9;", R"(3:5: unexpected character '\xe9')"}});
}

TEST(PtxErrors, BoundsNestingAndMemory) {
  expect_errors(kHead, {{".entry k " + std::string(100000, '{'), "nested more than"},
                        {".entry k { mov " + std::string(100000, '{'), "nested more than"},
                        {".global .u8 x = " + std::string(100000, '('), "nested more than"},
                        {".global .u8 x = " + std::string(100000, '-'), "nested more than"},
                        {".global .u64 x[1 << 32][1 << 32];", "larger than 256 GiB"},
                        {".global .u8 x[2][1 << 36] = {{1}, {2}};", "leaves gaps that are too large"},
                        {".entry k { t: .branchtargets L<4000000000>; }", "too many targets"}});
}

}  // namespace
}  // namespace kernscope::core::test
