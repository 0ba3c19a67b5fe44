#include <cfloat>
#include <cmath>

#include "tests/model/languages/il/il_run.hpp"

namespace kernscope::core::test {
namespace {

constexpr std::uint32_t kTrue = 0xffffffff;
constexpr std::uint32_t kOne = 0x3f800000;

constexpr const char* kLiterals = R"(
  dcl_literal l0, 1.0, 2.0, 3.0, 4.0
  dcl_literal l1, -1.5, 2.5, 0.0, 0.25
  dcl_literal l2, 1, 2, 3, 4
  dcl_literal l3, -7, 0x80000000, 0, 33
  dcl_literal l4, 0x7fc00000, 0x7f800000, 3e9, -3e9  ; NaN and infinity first
  dcl_literal l5, 0, 0x3ff80000, 0, 0xc0100000       ; the doubles 1.5 and -4
  dcl_literal l6, 9, 9, 9, 9
)";

struct Case {
  std::string code;  ///< It writes r0, which starts as 9 in each lane.
  Words expected;
  unsigned ulps = 0;
};

Words of_doubles(double low, double high) {
  const auto words = std::bit_cast<std::array<std::uint32_t, 4>>(std::array{low, high});
  return {words.begin(), words.end()};
}

Words of_ints(const std::vector<int>& numbers) { return {numbers.begin(), numbers.end()}; }

Words all(float number) { return bits_of({number, number, number, number}); }

void expect_results(const std::string& backend, const std::vector<Case>& cases) {
  std::string text = std::string("il_ps_2_0") + kLiterals;
  for (std::size_t i = 0; i < cases.size(); ++i)
    text += fmt::format("mov r0, l6\n{}\nmov g[{}], r0\n", cases[i].code, i);
  const KernelRun run = run_il(text + "end",
                               buffer("out", "uint4", std::to_string(cases.size())) +
                                   "[[launch]]\ndomain = [0, 0, 1, 1]\nargs = ['out']",
                               backend);
  EXPECT_EQ(run.text(), "");
  const Words words = run.values<std::uint32_t>("out");
  for (std::size_t at = 0; at < words.size(); ++at) {
    const Case& one = cases[at / 4];
    EXPECT_NEAR(words[at], one.expected.at(at % 4), one.ulps) << one.code << ", lane " << at % 4;
  }
}

IL_ON_EACH_BACKEND(IlInstructions);

TEST_P(IlInstructions, SwizzleAndMask) {
  expect_results(GetParam(), {{"mov r0, l2.wzyx", {4, 3, 2, 1}},
                              {"mov r0, l2.y", {2, 2, 2, 2}},
                              {"mov r0, l2.wy", {4, 2, 2, 2}},
                              {"MOV R0, L2.abgr", {4, 3, 2, 1}},
                              {"mov r0, r77.0101", {0, kOne, 0, kOne}},
                              {"mov r0.x_z_, l2", {1, 9, 3, 9}},
                              {"mov r0.zw, l2", {9, 9, 3, 4}},
                              {"mov r0.x01_, l2", {1, 0, kOne, 9}},
                              {"mov r0, l2\nmov r0.xy, r0.yx", {2, 1, 3, 4}},
                              {"mov r0, l4", {0x7fc00000, 0x7f800000, 0x4f32d05e, 0xcf32d05e}}});
}

TEST_P(IlInstructions, ModifySourcesAndResults) {
  expect_results(GetParam(), {{"mov r0, l0_neg(xz)", bits_of({-1, 2, -3, 4})},
                              {"mov r0, l0.wzyx_neg(x)", bits_of({-4, 3, 2, 1})},
                              {"mov r0, l0_neg(x).wzyx", bits_of({-4, 3, 2, 1})},
                              {"mov r0, l1_abs_neg(y)", bits_of({1.5, -2.5, 0, 0.25})},
                              {"mov r0, l0_invert", bits_of({0, -1, -2, -3})},
                              {"mov r0, l0_bx2", bits_of({1, 3, 5, 7})},
                              {"mov r0, l0_x2_bias", bits_of({1, 3, 5, 7})},
                              {"mov r0, l1_sign", bits_of({-1, 1, 0, 1})},
                              {"mov r0, l0_divcomp(w)", bits_of({0.25, 0.5, 0.75, 4})},
                              {"iadd r0, l6, l2_neg(xyzw)", {8, 7, 6, 5}},
                              {"add_x4 r0, l0, l0", bits_of({8, 16, 24, 32})},
                              {"mov_d2_sat r0, l1", bits_of({0, 1, 0, 0.125})}});
}

TEST_P(IlInstructions, OnFloats) {
  expect_results(GetParam(),
                 {{"sub r0, l0, l1", bits_of({2.5, -0.5, 3, 3.75})},
                  {"mul r0, l4.xyxy, l1.z", all(0)},
                  {"mul_ieee r1, l4.y, l1.z\nne r0, r1, r1", Words(4, kTrue)},
                  {"mad r0, l0, l0, l1", bits_of({-0.5, 6.5, 9, 16.25})},
                  {"fma r0, l0, l0, l1", bits_of({-0.5, 6.5, 9, 16.25})},
                  {"div_zeroop(zero) r0, l1, l1.zzzw", bits_of({0, 0, 0, 1})},
                  {"div_zeroop(fltmax) r0, l1.xyxy, l1.z", bits_of({-FLT_MAX, FLT_MAX, -FLT_MAX, FLT_MAX})},
                  {"div_zeroop(inf_else_max) r0, l0, l1.z", all(INFINITY)},
                  {"dp2 r0, l0, l0", all(5)},
                  {"dp3 r0, l0, l0", all(14)},
                  {"dp4_ieee r0, l0, l0", all(30)},
                  {"abs r0, l1", bits_of({1.5, 2.5, 0, 0.25})},
                  {"min r0, l0, l1", bits_of({-1.5, 2, 0, 0.25})},
                  {"max r0, l0, l1", bits_of({1, 2.5, 3, 4})},
                  {"frc r0, l1", bits_of({0.5, 0.5, 0, 0.25})},
                  {"flr r0, l1", bits_of({-2, 2, 0, 0})},
                  {"round_nearest r0, l1", bits_of({-2, 2, 0, 0})},
                  {"round_plusinf r0, l1", bits_of({-1, 3, 0, 1})},
                  {"round_z r0, l1", bits_of({-1, 2, 0, 0})},
                  {"ftoi r0, l4", {0, 0x7fffffff, 0x7fffffff, 0x80000000}},
                  {"ftoi r0, l1", of_ints({-1, 2, 0, 0})},
                  {"ftou r0, l4", {0, kTrue, 3'000'000'000, 0}},
                  {"itof r0, l3", bits_of({-7, -0x1p31, 0, 33})},
                  {"utof r0, l3.yzww", bits_of({0x1p31, 0, 33, 33})}});
}

TEST_P(IlInstructions, OfMaths) {
  constexpr unsigned kUlps = 16;
  const auto each = [](float (*function)(float)) {
    return bits_of({function(1), function(2), function(3), function(4)});
  };
  expect_results(GetParam(), {{"sqrt_vec r0, l0", each(std::sqrt), kUlps},
                              {"rsq_vec r0, l0.w", all(0.5), kUlps},
                              {"sin_vec r0, l0", each(std::sin), kUlps},
                              {"cos_vec r0, l0", each(std::cos), kUlps},
                              {"exp_vec r0, l0", each(std::exp2), kUlps},
                              {"log_vec r0, l0", each(std::log2), kUlps},
                              {"asin r0, l1", all(std::asin(0.25F)), kUlps},
                              {"acos r0, l1", all(std::acos(0.25F)), kUlps},
                              {"atan r0, l1", all(std::atan(0.25F)), kUlps},
                              {"sin r0, l1", all(std::sin(0.25F)), kUlps},
                              {"cos r0, l1", all(std::cos(0.25F)), kUlps},
                              {"tan r0, l1", all(std::tan(0.25F)), kUlps},
                              {"rcp r0, l0", all(0.25), kUlps},
                              {"rcp_zeroop(zero) r0, l1.z", all(0)},
                              {"rsq r0, l0", all(0.5), kUlps},
                              {"sqrt r0, l0", all(2), kUlps},
                              {"pow r0, l0, l0.z", all(64), kUlps},
                              {"exp r0, l0", all(16), kUlps},
                              {"exn r0, l0", all(std::exp(4.0F)), kUlps},
                              {"log r0, l0", all(2), kUlps},
                              {"ln r0, l0", all(std::log(4.0F)), kUlps}});
}

TEST_P(IlInstructions, OnIntegers) {
  expect_results(GetParam(), {{"inegate r0, l3", {7, 0x80000000, 0, 0U - 33}},
                              {"imul r0, l3, l2", of_ints({-7, 0, 0, 132})},
                              {"umad r0, l2, l2, l6", {10, 13, 18, 25}},
                              {"imul_high r0, l3, l2.w", {kTrue, kTrue - 1, 0, 0}},
                              {"umul_high r0, l3, l2.w", {3, 2, 0, 0}},
                              {"udiv r0, l6, l2.yw00", {4, 2, kTrue, kTrue}},
                              {"umod r0, l6, l2.yz00", {1, 0, kTrue, kTrue}},
                              {"imin r0, l3, l2", {0U - 7, 0x80000000, 0, 4}},
                              {"imax r0, l3, l2", {1, 2, 3, 33}},
                              {"umin r0, l3, l2", {1, 2, 0, 4}},
                              {"umax r0, l3, l2", {0U - 7, 0x80000000, 3, 33}},
                              {"iand r0, l2, l6", {1, 0, 1, 0}},
                              {"ior r0, l2, l6", {9, 11, 11, 13}},
                              {"ixor r0, l2, l6", {8, 11, 10, 13}},
                              {"inot r0, l2", of_ints({-2, -3, -4, -5})},
                              {"ishl r0, l2, l3.w", {2, 4, 6, 8}},
                              {"ishr r0, l3, l3.w", {0U - 4, 0xc0000000, 0, 16}},
                              {"ushr r0, l3, l2.x_neg(xyzw)", {1, 1, 0, 0}},
                              {"mov r1, l2\nmov r2, l6\nmov r3, l3\ntranspose r0, r0", {9, 1, 9, 0U - 7}},
                              {"mov r0, r3", {9, 4, 9, 33}}});
}

TEST_P(IlInstructions, CompareAndChoose) {
  expect_results(GetParam(), {{"lt r0, l1, l0", {kTrue, 0, kTrue, kTrue}},
                              {"ge r0, l2, l2.z", {0, 0, kTrue, kTrue}},
                              {"eq r0, l3.yyzz, l3.z", Words(4, kTrue)},
                              {"eq r0, l4, l4", {0, kTrue, kTrue, kTrue}},
                              {"ne r0, l4, l4", {kTrue, 0, 0, 0}},
                              {"ge r0, l4, l0", {0, kTrue, kTrue, 0}},
                              {"ieq r0, l2, l2.y", {0, kTrue, 0, 0}},
                              {"ine r0, l2, l2.y", {kTrue, 0, kTrue, kTrue}},
                              {"ilt r0, l3, l2", {kTrue, kTrue, kTrue, 0}},
                              {"ige r0, l3, l2", {0, 0, 0, kTrue}},
                              {"ult r0, l3, l2", {0, 0, kTrue, 0}},
                              {"uge r0, l3, l2", {kTrue, kTrue, 0, kTrue}},
                              {"set_relop(le) r0, l0, l0.y", bits_of({1, 1, 0, 0})},
                              {"cmov_logical r0, l3, l2, l6", {1, 2, 9, 4}},
                              {"cmov r0, l3, l2", {1, 9, 9, 4}},
                              {"cmp_relop(gt)_cmpval(0.0) r0, l1, l2, l6", {9, 2, 9, 4}}});
}

TEST_P(IlInstructions, OnDoubles) {
  expect_results(GetParam(), {{"dadd r0, l5, l5", of_doubles(3, -8)},
                              {"dadd r0, l5, l5.zwxy_neg(y)", of_doubles(5.5, -2.5)},
                              {"dmul r0.xy, l5.xy, l5.zw", {0, 0xc0180000, 9, 9}},
                              {"ddiv r0.zw, l5.xy, l5.zw", {9, 9, 0, 0xbfd80000}},
                              {"dmad r0, l5, l5, l5", of_doubles(3.75, 12)},
                              {"dfrac r0, l5", of_doubles(0.5, 0)},
                              {"dldexp r0, l5, l2.y", of_doubles(6, -16)},
                              {"dfrexp r0, l5.zw", {0, 3, 0, 0xbfe00000}},
                              {"d2f r0, l5.zw", all(-4)},
                              {"f2d r0, l1.y", of_doubles(2.5, 2.5)},
                              {"dlt r0.x, l5.zw, l5.xy\ndge r0.y, l5.zw, l5.xy", {kTrue, 0, 9, 9}},
                              {"deq r0.x, l5.xy, l5.xy\ndne r0.y, l5.xy, l5.xy", {kTrue, 0, 9, 9}}});
}

TEST_P(IlInstructions, OfFlowControl) {
  const std::string count = "mov r0, r0.0\nwhileloop\niadd r0.x, r0.x, l2.x\n";
  const std::string add = "\niadd r0.y, r0.y, r0.x\nendloop";
  expect_results(
      GetParam(),
      {{"if_logicalnz l3.y\nmov r0.x, l2\nelse\nmov r0.y, l2\nendif", {1, 9, 9, 9}},
       {"if_logicalz l3.y\nmov r0.x, l2\nelse\nmov r0.y, l2\nendif", {9, 2, 9, 9}},
       {"ifc_relop(lt) l1, l0\nmov r0.z, l2\nendif", {9, 9, 3, 9}},
       {count + "breakc_relop(gt) r0.x, l2.w\ncontinuec_relop(eq) r0.x, l2.y" + add, {5, 8, 0, 0}},
       {count + "ige r1, r0, l6\nbreak_logicalnz r1\nand r1, r0, l2\ncontinue_logicalz_logicop(eq) r1" + add,
        {9, 16, 0, 0}},
       {"switch l2.y\ncase 1\nmov r0.x, l2\ncase 2\nmov r0.y, l2\ncase 3\nmov r0.z, l2\nbreak\ndefault\nmov "
        "r0.w, "
        "l2\nendswitch",
        {9, 2, 3, 9}},
       {"dcl_indexed_temp_array x0[4]\nmov x0[3], l2\nmov r1, l2\nmov r0, x0[r1.y + 1].wzyx", {4, 3, 2, 1}}});
}

}  // namespace
}  // namespace kernscope::core::test
