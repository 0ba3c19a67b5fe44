#include <fmt/format.h>

#include <cmath>

#include "tests/emulator/compiler/frontend/ptx/oracle/catalogue.hpp"

namespace kernscope::core::oracle {
namespace {

constexpr std::string_view kFloatOperators = "<eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan>";

// The ISA's bounds on the GPU's error, plus half a unit in the last place for the emulator's rounding.
constexpr Tolerance single_bound(double relative, double absolute = 0x1p-149) {
  return {relative + 0x1p-24, absolute};
}

void add_single_approximations(Forms& forms, std::string_view flush) {
  const auto add = [&](std::string_view opcode, std::string_view operands, Tolerance tolerance) {
    forms.add(fmt::format("{}{}.f32 =f32, {}", opcode, flush, operands), "", tolerance);
  };
  add("<rcp,sqrt>.approx", "$f32", single_bound(0x1p-23));
  add("rsqrt.approx", "$f32", single_bound(std::exp2(-22.9)));
  add("ex2.approx", "$f32", single_bound(0x1p-22));
  add("lg2.approx", "$f32", single_bound(0x1p-22, 0x1p-22));
  add("<sin,cos>.approx", "$turn", single_bound(0, std::exp2(-20.5)));
  add("<sin,cos>.approx", "$turns", single_bound(0, std::exp2(-14.7)));
  add("div.<approx,full>", "$f32, $f32", single_bound(0x1p-22));
}

}  // namespace

void add_comparison_forms(Forms& forms) {
  const auto add = [&](std::string_view opcode, std::string_view rest, std::string_view types) {
    forms.add(fmt::format("{}.{}{}", opcode, kFloatOperators, rest), types);
  };
  forms.add("setp.<eq,ne>.T =pred, $T, $T", "b16 b32 b64");
  forms.add("setp.<eq,ne,lt,le,gt,ge>.T =pred, $b#, $b#", "s16 s32 s64");
  forms.add("setp.<eq,ne,lt,le,gt,ge,lo,ls,hi,hs>.T =pred, $b#, $b#", "u16 u32 u64");
  add("setp", ".T =pred, $T, $T", "f16 bf16 f32 f64");
  add("setp", ".ftz.T =pred, $T, $T", "f16 f32");
  add("setp", ".T =pred|=pred, $T, $T", "f16x2 bf16x2");
  forms.add("setp.lt.T =pred|=pred, $T, $T", "s32 u64 f32 f64");
  forms.add("setp.ltu.ftz.f16x2 =pred|=pred, $f16x2, $f16x2");
  forms.add("setp.le.<and,or,xor>.T =pred|=pred, $T, $T, <,!>$pred", "s32 f32 f16x2 bf16x2");
  forms.add("setp.gt.<and,or,xor>.T =pred, $T, $T, <,!>$pred", "u16 f16 f64");

  forms.add("set.<eq,ne>.<u32,s32,f32>.T =b32, $T, $T", "b16 b32 b64");
  forms.add("set.<lt,ge>.<u32,s32,f32>.T =b32, $T, $T", "u16 s16 u32 s32 u64 s64 f32 f64");
  forms.add("set.<lt,ge>.<f16,bf16>.T =b16, $T, $T", "u16 s16 u32 s32 u64 s64 f16 f32 f64");
  add("set", ".ftz.f32.f32 =f32, $f32, $f32", "");
  add("set", ".T.T =T, $T, $T", "f16x2 bf16x2");
  forms.add("set.<lt,neu>.<u16,s16>.T =b16, $T, $T", "f16 bf16");
  forms.add("set.<lt,neu>.<u32,s32>.T =b32, $T, $T", "f16 bf16 f16x2 bf16x2");
  forms.add("set.<lt,neu>.ftz.<u32,s32>.T =b32, $T, $T", "f16 f32");
  forms.add("set.<lt,neu>.T.T =T, $T, $T", "bf16");
  forms.add("set.<lt,neu>.ftz.f16.T =b16, $T, $T", "f16 f32");
  forms.add("set.<lt,neu>.ftz.<u32,f16x2>.f16x2 =b32, $f16x2, $f16x2");
  forms.add("set.le.<and,or,xor>.u32.T =b32, $T, $T, <,!>$pred", "s32 f32 f16x2");

  constexpr std::string_view kSelectable = "b16 u16 s16 b32 u32 s32 f32 b64 u64 s64 f64";
  forms.add("selp.T =T, $b#, $b#, $pred", kSelectable);
  forms.add("slct.T.s32 =T, $b#, $b#, $s32", kSelectable);
  forms.add("slct<,.ftz>.T.f32 =T, $b#, $b#, $f32", kSelectable);
  forms.add("testp.<finite,infinite,number,notanumber,normal,subnormal>.T =pred, $T", "f32 f64");
}

void add_float_forms(Forms& forms) {
  forms.add("<add,sub,mul><,.rn,.rz,.rm,.rp><,.ftz><,.sat>.f32 =f32, $f32, $f32");
  forms.add("<fma,mad>.<rn,rz,rm,rp><,.ftz><,.sat>.f32 =f32, $f32, $f32, $f32");
  forms.add("div.<rn,rz,rm,rp><,.ftz>.f32 =f32, $f32, $f32");
  forms.add("<rcp,sqrt>.<rn,rz,rm,rp><,.ftz>.f32 =f32, $f32");
  forms.add("<add,sub,mul><,.rn,.rz,.rm,.rp>.f64 =f64, $f64, $f64");
  forms.add("<fma,mad>.<rn,rz,rm,rp>.f64 =f64, $f64, $f64, $f64");
  forms.add("div.<rn,rz,rm,rp>.f64 =f64, $f64, $f64");
  forms.add("<rcp,sqrt>.<rn,rz,rm,rp>.f64 =f64, $f64");
  forms.add("rcp.<rn,rz,rm,rp>.ftz.f64 =f64, $f64");
  forms.add("<add,mul>.f32 =f32, $f32, <0f3DCCCCCD,0.1,-2.5e-40>");
  forms.add("<add,mul>.f64 =f64, $f64, <0d3FB999999999999A,-0.3>");

  forms.add("<add,sub,mul><,.rn><,.ftz><,.sat>.T =T, $T, $T", "f16 f16x2");
  forms.add("<add,sub,mul><,.rn>.T =T, $T, $T", "bf16 bf16x2");
  forms.add("fma.rn<,.ftz><,.sat,.relu>.T =T, $T, $T, $T", "f16 f16x2");
  forms.add("fma.rn<,.relu>.T =T, $T, $T, $T", "bf16 bf16x2");

  forms.add("<abs,neg><,.ftz>.T =T, $T", "f16 f16x2 f32");
  forms.add("<abs,neg>.T =T, $T", "bf16 bf16x2 f64");
  forms.add("<min,max><,.ftz><,.NaN><,.xorsign.abs>.T =T, $T, $T", "f16 f16x2 f32");
  forms.add("<min,max><,.NaN><,.xorsign.abs>.T =T, $T, $T", "bf16 bf16x2");
  forms.add("<min,max>.f64 =f64, $f64, $f64");
  forms.add("copysign.T =T, $T, $T", "f32 f64");
}

void add_approximate_forms(Forms& forms) {
  add_single_approximations(forms, "<,.ftz>");
  forms.add("tanh.approx.f32 =f32, $f32", "", single_bound(0x1p-11));
  forms.add("rsqrt.approx.f64 =f64, $f64", "", Tolerance{0x1p-51});
  forms.add("<rcp,rsqrt>.approx.ftz.f64 =f64, $f64", "", Tolerance{0x1p-19});
  forms.add("ex2.approx.T =T, $T", "f16 f16x2", Tolerance{std::exp2(-9.9), 0x1p-24});
  forms.add("ex2.approx.ftz.T =T, $T", "bf16 bf16x2", Tolerance{0x1p-7});
  forms.add("tanh.approx.T =T, $T", "f16 f16x2", Tolerance{0, std::exp2(-10.987)});
  forms.add("tanh.approx.T =T, $T", "bf16 bf16x2", Tolerance{0, 0x1p-8});
}

void add_conversion_forms(Forms& forms) {
  constexpr std::string_view kIntegers = "u8 s8 u16 s16 u32 s32 u64 s64";
  // Results of 8 bits go to wider registers, and operands come from them.
  forms.add("cvt.T.<u8,s8,u16,s16,u32,s32> =T, $b32", kIntegers);
  forms.add("cvt.T.<u64,s64> =T, $b64", kIntegers);
  forms.add("cvt.<u8,s8,u16,s16,u32,s32>.s32 =b64, $b32");
  forms.add("cvt.sat.T.<s8,s16,s32> =T, $b32", "u8 u16 u32 u64");
  forms.add("cvt.sat.T.s64 =T, $b64", "u8 s8 u16 s16 u32 s32 u64");
  forms.add("cvt.sat.T.u64 =T, $b64", "u8 s8 u16 s16 u32 s32 s64");
  forms.add(
      "cvt.sat.<u8.u16,u8.u32,u16.u32,s8.u8,s8.u16,s8.u32,s16.u16,s16.u32,s32.u32,s8.s16,s8.s32,s16.s32> "
      "=b32, $b32");
  forms.add("cvt.pack.sat.<u16,s16>.s32 =b32, $b32, $b32");
  forms.add("cvt.pack.sat.<u2,s2,u4,s4,u8,s8>.s32.b32 =b32, $b32, $b32, $b32");

  forms.add("cvt.<rni,rzi,rmi,rpi><,.ftz,.sat,.ftz.sat>.T.f32 =T, $f32", kIntegers);
  forms.add("cvt.<rni,rzi,rmi,rpi>.T.f64 =T, $f64", kIntegers);
  forms.add("cvt.<rni,rzi,rmi,rpi>.T.f16 =T, $f16", kIntegers);
  forms.add("cvt.rni.sat.T.f16 =T, $f16", kIntegers);
  forms.add("cvt.rni.sat.T.f64 =T, $f64", kIntegers);
  forms.add("cvt.<rni,rzi,rmi,rpi>.T.bf16 =T, $bf16", "u16 s16 u32 s32 u64 s64");
  forms.add("cvt.<rn,rz,rm,rp>.T.<u8,s8,u16,s16,u32,s32> =T, $b32", "f16 f32 f64");
  forms.add("cvt.<rn,rz,rm,rp>.bf16.T =bf16, $T", "u16 s16 u32 s32");
  forms.add("cvt.<rn,rz,rm,rp>.T.<u64,s64> =T, $b64", "f16 bf16 f32 f64");
  forms.add("cvt.rn.sat.T.<s8,u32,s32> =T, $b32", "f16 f32 f64");
  forms.add("cvt.rz.sat.T.<u64,s64> =T, $b64", "f16 f32 f64");
  forms.add("cvt.<rn,rm>.ftz<,.sat>.f32.<s8,u32,s32> =f32, $b32");

  forms.add("cvt<,.rni,.rzi,.rmi,.rpi><,.ftz><,.sat>.f32.f32 =f32, $f32");
  forms.add("cvt<,.rni,.rzi,.rmi,.rpi><,.sat>.T.T =T, $T", "f16 f64");
  forms.add("cvt<,.rni,.rzi,.rmi,.rpi>.bf16.bf16 =bf16, $bf16");
  forms.add("cvt<,.ftz><,.sat>.f32.f16 =f32, $f16");
  forms.add("cvt<,.rn,.rz><,.ftz>.f32.bf16 =f32, $bf16");
  forms.add("cvt<,.ftz><,.sat>.f64.f32 =f64, $f32");
  forms.add("cvt<,.sat>.f64.f16 =f64, $f16");
  forms.add("cvt<,.rn>.f64.bf16 =f64, $bf16");
  forms.add("cvt.<rn,rz,rm,rp><,.ftz><,.sat>.f32.f64 =f32, $f64");
  forms.add("cvt.<rn,rz,rm,rp><,.ftz><,.sat>.f16.f32 =f16, $f32");
  forms.add("cvt.<rn,rz,rm,rp><,.sat>.f16.f64 =f16, $f64");
  forms.add("cvt.<rn,rz,rm,rp><,.ftz>.bf16.f32 =bf16, $f32");
  forms.add("cvt.<rn,rz,rm,rp>.bf16.f64 =bf16, $f64");
  forms.add("cvt<,.rn,.rz,.rm,.rp>.bf16.f16 =bf16, $f16");
  forms.add("cvt<,.rn,.rz,.rm,.rp>.f16.bf16 =f16, $bf16");
  forms.add("cvt.<rn,rz><.relu,.satfinite,.relu.satfinite>.T.f32 =T, $f32", "f16 bf16");
  forms.add("cvt.<rn,rz><,.relu><,.satfinite>.T.f32 =T, $f32, $f32", "f16x2 bf16x2");
  forms.add("cvt.<rna,rna.satfinite,rn,rz,rn.relu,rz.relu>.tf32.f32 =b32, $f32");
  forms.add("cvt.rn.satfinite<,.relu>.<e4m3x2,e5m2x2>.f32 =f8x2, $f32, $f32");
  forms.add("cvt.rn.satfinite<,.relu>.<e4m3x2,e5m2x2>.f16x2 =f8x2, $f16x2");
  forms.add("cvt.rn<,.relu>.f16x2.<e4m3x2,e5m2x2> =f16x2, $f8x2");
}

void add_old_target_forms(Forms& forms) {
  for (const std::string_view header :
       {".version 1.4 .target sm_10, map_f64_to_f32", ".version 1.4 .target sm_13",
        ".version 2.3 .target sm_13 .address_size 64"}) {
    forms.header = header;
    forms.add("<add,sub,mul><,.rn,.rz><,.sat>.f32 =f32, $f32, $f32");
    forms.add("mad<,.ftz><,.sat>.f32 =f32, $f32, $f32, $f32");
    forms.add("<add,sub,mul,div.rn>.f64 =f64, $f64, $f64");
    forms.add("mad.rn.f64 =f64, $f64, $f64, $f64");
    forms.add("<sqrt,rcp>.rn.f64 =f64, $f64");
    forms.add("<abs,neg>.T =T, $T", "f32 f64");
    forms.add("<min,max>.T =T, $T, $T", "f32 f64");
    forms.add("setp.<eq,lt,geu>.T =pred, $T, $T", "f32 f64");
    forms.add("set.<eq,lt>.<u32,f32>.f32 =b32, $f32, $f32");
    forms.add("slct.b32.f32 =b32, $b32, $b32, $f32");
    forms.add("selp.f32 =f32, $f32, $f32, $pred");
    forms.add("cvt.<rmi,rpi>.T.f32 =T, $f32", "s16 s32 u32 s64 f32");
    forms.add("cvt<,.sat>.T.f32 =T, $f32", "f32 f64");
    forms.add("cvt.<rn,rz,rp>.f32.f64 =f32, $f64");
    forms.add("cvt.<rn,rz,rp>.f16.f32 =f16, $f32");
    forms.add("cvt.f32.f16 =f32, $f16");
    forms.add("cvt.rzi.s32.f64 =s32, $f64");
    forms.add("cvt.<rn,rz>.T.s32 =T, $b32", "f32 f64");
    forms.add("mul24.<lo,hi>.<u32,s32> =b32, $b32, $b32");
  }
  forms.header = ".version 1.4 .target sm_13";
  add_single_approximations(forms, "");
}

}  // namespace kernscope::core::oracle
