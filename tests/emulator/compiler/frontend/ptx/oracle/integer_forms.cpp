#include <fmt/format.h>

#include "tests/emulator/compiler/frontend/ptx/oracle/catalogue.hpp"

namespace kernscope::core::oracle {
namespace {

constexpr std::string_view kIntegers = "u16 s16 u32 s32 u64 s64";
constexpr std::string_view kWordsAndLongs = "u32 s32 u64 s64";

void add_carry_forms(Forms& forms) {
  // Each is followed by an instruction that shows the flag.
  forms.add("<add,sub>.cc.T =T, $b#, $b#; <addc,subc>.u32 =b32, 0, 0", kWordsAndLongs);
  forms.add("mad.<lo,hi>.cc.T =T, $b#, $b#, $b#; addc.u32 =b32, 0, 0", kWordsAndLongs);
  for (const char* next : {"<addc,subc><,.cc>.T =T, $b#, $b#", "madc.<lo,hi><,.cc>.T =T, $b#, $b#, $b#"}) {
    forms.add(fmt::format("<add,sub>.cc.T =T, $b#, $b#; {}; addc.u32 =b32, 0, 0", next), kWordsAndLongs);
  }
  forms.add("add.cc.T =T, $b#, -1; <addc,subc>.cc.T =T, $b#, <0,-1>; addc.u32 =b32, 0, 0", "u32 u64");
}

}  // namespace

void add_integer_forms(Forms& forms) {
  forms.add("<add,sub,mul.lo,mul.hi,min,max>.T =T, $b#, $b#", kIntegers);
  forms.add("<mad.lo,mad.hi,sad>.T =T, $b#, $b#, $b#", kIntegers);
  forms.add("<add,mul.lo,mul.hi,div,rem>.T =T, $b#, <1,-1,8,-7>", kIntegers);
  forms.add("<div,rem>.T =T, $b#, $divisor#", kIntegers);
  forms.add("<abs,neg>.T =T, $b#", "s16 s32 s64");
  forms.add("<add.sat,sub.sat,min.relu,max.relu>.s32 =s32, $b32, $b32");
  forms.add("mul.wide.<u16,s16> =b32, $b16, $b16");
  forms.add("mul.wide.<u32,s32> =b64, $b32, $b32");
  forms.add("mad.wide.<u16,s16> =b32, $b16, $b16, $b32");
  forms.add("mad.wide.<u32,s32> =b64, $b32, $b32, $b64");
  forms.add("mul24.<lo,hi>.<u32,s32> =b32, $b32, $b32");
  forms.add("mad24.<lo,hi>.<u32,s32> =b32, $b32, $b32, $b32");
  forms.add("<mad,mad24>.hi.sat.s32 =s32, $b32, $b32, $b32");
  forms.add("<add,min,max>.<u16x2,s16x2> =b32, $s16x2, $s16x2");
  forms.add("<min,max><.relu.s16x2,.s16x2.relu> =b32, $s16x2, $s16x2");
  forms.add("<dp4a,dp2a.lo,dp2a.hi>.<u32,s32>.<u32,s32> =b32, $bytes, $bytes, $b32");
  add_carry_forms(forms);
}

void add_bit_forms(Forms& forms) {
  forms.add("<and,or,xor>.T =T, $T, $T", "pred b16 b32 b64");
  forms.add("not.T =T, $T", "pred b16 b32 b64");
  forms.add("cnot.T =T, $T", "b16 b32 b64");
  for (unsigned table = 0; table < 256; ++table)
    forms.add(fmt::format("lop3.b32 =b32, $b32, $b32, $b32, {}", table));
  forms.add("lop3.<and,or>.b32 =b32|=pred, $b32, $b32, $b32, <0x80,0x1e>, $pred");
  forms.add("<shl,shr>.T =T, $b#, <$shift,0,5,16,32,64>", "b16 b32 b64");
  forms.add("shr.T =T, $b#, <$shift,0,5,16,32,64>", kIntegers);
  forms.add("shf.<l,r>.<clamp,wrap>.b32 =b32, $b32, $b32, <$shift,0,7,32,40>");
  forms.add("<popc,clz>.T =u32, $T", "b32 b64");
  forms.add("brev.T =T, $T", "b32 b64");
  forms.add("bfind<,.shiftamt>.T =u32, $b#", kWordsAndLongs);
  forms.add("fns.b32 =b32, $b32, $lane, <$offset,0,1,-1>");
  forms.add("bfe.T =T, $b#, $shift, $shift", kWordsAndLongs);
  // NVIDIA's assembler miscompiles some constant 32-bit fields that pass bit 31; the forms with registers
  // cover them.
  forms.add("bfe.T =T, $b#, <0,8,28>, <0,8,32>", "u32 s32");
  forms.add("bfe.T =T, $b#, <0,8,28,60>, <0,8,32>", "u64 s64");
  forms.add("bfi.T =T, $T, $T, $shift, $shift", "b32 b64");
  forms.add("bfi.b32 =b32, $b32, $b32, <0,8,28>, <0,8>");
  forms.add("bfi.b64 =b64, $b64, $b64, <0,8,28,60>, <0,8,32>");
  forms.add("szext.<clamp,wrap>.<u32,s32> =b32, $b32, <$shift,0,8,32>");
  forms.add("bmsk.<clamp,wrap>.b32 =b32, $shift, $shift");
  forms.add("prmt.b32<,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16> =b32, $bytes, $bytes, <$b32,0x5410,0x8ba1,0x7777>");
}

void add_video_forms(Forms& forms) {
  constexpr std::string_view kOperations = "v<add,sub,avrg,absdiff,min,max>";
  const auto add = [&](std::string_view start, std::string_view rest) {
    forms.add(fmt::format("{}{}", start, rest));
  };
  add(kOperations, "2.<u32,s32>.<u32,s32>.<u32,s32>.sat =b32, $s16x2, $s16x2, $b32");
  add(kOperations, "4.<u32,s32>.<u32,s32>.<u32,s32>.sat =b32, $bytes, $bytes, $b32");
  add(kOperations, "2.<u32.u32.u32,s32.s32.s32,u32.s32.u32><,.add> =b32, $s16x2, $s16x2, $b32");
  add(kOperations, "4.<u32.u32.u32,s32.s32.s32,u32.s32.u32><,.add> =b32, $bytes, $bytes, $b32");
  forms.add("vset2.<u32.u32,s32.s32,u32.s32>.<eq,ne,lt,le,gt,ge><,.add> =b32, $s16x2, $s16x2, $b32");
  forms.add("vset4.<u32.u32,s32.s32,u32.s32>.<eq,ne,lt,le,gt,ge><,.add> =b32, $bytes, $bytes, $b32");
  forms.add(
      "<vsub2.s32.s32.u32,vset2.s32.u32.lt><,.add> =b32.<h0,h1,h10>, $s16x2.<h01,h23>, $s16x2.h20, $b32");
  forms.add(
      "<vsub4.s32.s32.u32,vset4.s32.u32.lt><,.add> =b32.<b0,b31,b210>, $bytes.<b0123,b7250>, $bytes.b1144, "
      "$b32");

  constexpr std::string_view kScalar = "v<add,sub,absdiff,min,max>.<u32.u32.u32,s32.s32.s32,s32.u32.s32>";
  add(kScalar, " =b32, $b32, $b32");
  add(kScalar, " =b32, $b32.<b1,h1>, $b32.<b3,h0>");
  add(kScalar, ".add =b32, $b32, $b32, $b32");
  add(kScalar, " =b32.<b0,b2,h0>, $b32, $b32, $b32");
  constexpr std::string_view kShift = "v<shl,shr>.<u32.u32,s32.s32>.u32.<clamp,wrap>";
  add(kShift, " =b32, $b32<,.h1>, $shift<,.b0>");
  add(kShift, ".add =b32, $b32, $shift, $b32");
  add(kShift, " =b32.<b1,h0>, $b32, $shift, $b32");
  forms.add("vset.<u32,s32>.<u32,s32>.<eq,ne,lt,le,gt,ge> =b32, $b32<,.b2>, $b32");
  forms.add("vset.<u32,s32>.<u32,s32>.lt<.add =b32, =b32.b1>, $b32, $b32, $b32");
  constexpr std::string_view kProduct = "vmad.<u32.u32.u32,s32.s32.s32,s32.u32.s32>";
  add(kProduct, "<,.po> =b32, $b32<,.h0>, $b32<,.b1>, $b32");
  add(kProduct, " =b32, -$b32<,.h0>, $b32<,.b1>, $b32");
  add(kProduct, " =b32, $b32<,.h0>, $b32<,.b1>, -$b32");
}

}  // namespace kernscope::core::oracle
