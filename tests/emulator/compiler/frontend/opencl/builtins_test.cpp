#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

std::string printed(const std::string& arguments) {
  return run_kernel("kernel void k() { printf(" + arguments + "); }", "1", "").report.launches.at(0).output;
}

TEST(Printf, FormatsScalarsAndVectors) {
  EXPECT_EQ(
      printed(
          R"("%d %u %#x %ld %lu %hhd %c%s|%5.2f|%-4d|%+.1e %%", -1, -1, 255, LONG_MIN, ULONG_MAX, 300, 'a', "bc", 2.5f, 7, 100.0)"),
      "-1 4294967295 0xff -9223372036854775808 18446744073709551615 44 abc| 2.50|7   |+1.0e+02 %");
  EXPECT_EQ(
      printed(
          R"("%v2hhu %v3hd %#v2hlx %.1v2lf %v4hlg", (uchar2)(1, 200), (short3)(-1, 2, 3), (uint2)(16, 1), (double2)(0.5, 1), (float4)(1))"),
      "1,200 -1,2,3 0x10,0x1 0.5,1.0 1,1,1,1");
}

TEST(Printf, CopiesWhatItCannotFormat) {
  EXPECT_EQ(printed(R"("%n|%f|%999999999d|%d|%", 1, 2, 3)"), "%n|%f|%999999999d|%d|%");
}

TEST(Printf, ComesInGroupOrderOnAnyNumberOfThreads) {
  std::string expected;
  for (int id = 0; id < 2000; ++id) expected += std::to_string(id) + " ";
  const KernelRun run = run_kernel(R"(kernel void k() { printf("%d ", (int)get_global_id(0)); })", "2000/2",
                                   "", {.backend_options = {.threads = 4}});
  EXPECT_EQ(run.report.launches.at(0).output, expected);
}

TEST(Builtins, SecondResultsReachEverySpace) {
  const KernelRun run = run_kernel(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global float* out, global int* exponents, float x) {
      local float3 whole;
      half part;
      out[0] = fract(x, out + 1);
      out[2] = modf((float3)(-x), &whole).z;
      out[3] = whole.y;
      out[4] = frexp((double2)(x, 8), (global int2*)exponents).y;
      out[5] = remquo(x, 2.0f, exponents + 2);
      out[6] = sincos((half)0, &part);
      out[7] = part;
    })",
                                   "1", "out=float[8] exponents=int[3] x=5.25");
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<float>("out"), ElementsAre(0.25, 5, -0.25, -5, 0.5, -0.75, 0, 1));
  EXPECT_THAT(run.values<int>("exponents"), ElementsAre(3, 4, 3));
}

TEST(Builtins, HalvesAreStoredWithEachRoundingAndStride) {
  const KernelRun run = run_kernel(R"(kernel void k(global ushort* bits, float x, double y) {
      global half* h = (global half*)bits;
      vstore_half_rte(x, 0, h); vstore_half_rtz(x, 1, h); vstore_half_rtp(x, 2, h); vstore_half_rtn(-x, 3, h);
      vstorea_half3_rtp((float3)(x, 2, -x), 1, h);
      vstore_half(y, 8, h);
    })",
                                   "1", "bits=ushort[9]:fill=0 x=1.0001 y=1.00048828125000022");
  EXPECT_THAT(run.values<std::uint16_t>("bits"),
              ElementsAre(0x3c00, 0x3c00, 0x3c01, 0xbc01, 0x3c01, 0x4000, 0xbc00, 0, 0x3c01));
}

TEST(Builtins, IntegerConversionAndGeometricOnesAgreeWithTheDevice) {
  SKIP_WITHOUT_OPENCL();
  std::string source =
      "kernel void k(global long4* out, global const int4* xs, global const int4* ys) {\n"
      "  int4 x = xs[get_global_id(0)] >> (int)(get_global_id(0) % 32), y = ys[get_global_id(0)];\n"
      "  uint4 u = as_uint4(x); char4 c = convert_char4(x); long4 l = upsample(x, as_uint4(y));\n"
      "  float4 f = convert_float4(x % 99), g = convert_float4(y) / 1024;\n"
      "  out += 40 * get_global_id(0);\n";
  for (const char* expression : {"abs(x)",
                                 "abs_diff(x, y)",
                                 "add_sat(x, y)",
                                 "sub_sat(u, as_uint4(y))",
                                 "hadd(x, y)",
                                 "rhadd(c, c.wzyx)",
                                 "clz(l)",
                                 "popcount(c)",
                                 "mul_hi(l, l.yxwz)",
                                 "mad_hi(x, y, x)",
                                 "mad_sat(x, y, y)",
                                 "rotate(x, y)",
                                 "clamp(x, -9, 9)",
                                 "mul24(x >> 9, y >> 9)",
                                 "bitselect(x, y, x + y)",
                                 "select(x, y, x)",
                                 "shuffle2(x, y, u)",
                                 "(int4)(any(x), all(y), 0, 0)",
                                 "convert_char4_sat(x)",
                                 "convert_uint4_sat(l)",
                                 "as_int4(convert_float4_rtz(y))",
                                 "as_int4(convert_float4_rtp(l))",
                                 "convert_short4_sat_rtn(g)",
                                 "convert_int4_rte(g)",
                                 "cross(f, f.yzxw)",
                                 "(float4)(dot(f, f), dot(f.xy, f.zw), 0, 0)",
                                 "sign(f)",
                                 "step(f, g)",
                                 "isgreater(f, g)",
                                 "signbit(g)",
                                 "ilogb(g)",
                                 "round(g)",
                                 "maxmag(f, g)",
                                 "as_int4(nextafter(f, g))"}) {
    source += std::string("  *out++ = convert_long4(") + expression + ");\n";
  }
  const std::string arguments = "out=long4[10240]:fill=0 xs=int4[256] ys=int4[256]";
  LaunchPlan plan = plan_for(source + "}", "256/64", arguments);
  for (const std::uint64_t buffer : {1, 2})
    plan.buffers[buffer].contents = Random{buffer, Integer{INT32_MIN}, Integer{INT32_MAX}};
  const auto ours = run_plan(plan).values<std::int64_t>("out");
  const auto theirs = run_plan(plan, {.backend = "opencl"}).values<std::int64_t>("out");
  for (std::size_t i = 0; i < ours.size(); ++i)
    ASSERT_EQ(ours[i], theirs[i]) << "expression " << i / 4 % 40 << ", work-item " << i / 160;
}

}  // namespace
}  // namespace kernscope::core::test
