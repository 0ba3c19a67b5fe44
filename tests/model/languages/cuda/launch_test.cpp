#include <fmt/format.h>
#include <rapidcheck.h>

#include "model/findings/finding_text.hpp"
#include "model/languages/cuda/ptx_program.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/limits/local_size.hpp"
#include "model/plan/bind_arguments.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

LaunchPlan plan_with(const std::string& keys) {
  Scratch scratch;
  scratch.write("k.ptx", "");
  return read_launch_file(
      scratch.write("k.toml", fmt::format("source = 'k.ptx'\nbuffers.x = {{ type = 'float3', shape = 1 }}\n"
                                          "launch = [{{ kernel = 'k', global = 1, {} }}]",
                                          keys)));
}

BoundArguments bind_to(const Parameter& parameter, const std::string& value) {
  const LaunchPlan plan = plan_with(fmt::format("args = [{}]", value));
  return bind_arguments(plan.launches[0], {.parameters = {parameter}, .api = Api::Cuda}, plan,
                        {{"x", BufferHandle{1}}});
}

Parameter ptx_parameter(const std::string& type) {
  const std::string text = fmt::format(".version 8.0 .target sm_80 .entry k(.param {} p) {{}}", type);
  return cuda::load_program({.path = "k.ptx", .text = text}).kernels.at(0).parameters.at(0);
}

std::uint64_t bits_for(const std::string& type, const std::string& value) {
  const Bytes bytes = std::get<ValueArgument>(bind_to(ptx_parameter(type), value).arguments.at(0)).bytes;
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return bits;
}

TEST(CudaLaunch, TakesSharedMemoryButNoOffsetOrLocalArgument) {
  const LaunchPlan plan = plan_with("shared = 100");
  EXPECT_EQ(plan.launches[0].shared_bytes, 100U);
  EXPECT_THAT(plan.source.kernels, ElementsAre("k"));
  EXPECT_THAT(input_error_of([] { plan_with("offset = 1"); }), HasSubstr("a CUDA grid always starts at 0"));
  EXPECT_THAT(input_error_of([] { plan_with("args = [{ local = 4 }]"); }), HasSubstr("shared = BYTES"));
}

TEST(CudaLaunch, BothRangesFitAnIntegerOfPtx) {
  EXPECT_TRUE(rc::check([](std::int32_t any_sign, std::uint32_t no_sign) {
    for (const char* type : {".u32", ".s32", ".b32"}) {
      RC_ASSERT(bits_for(type, std::to_string(any_sign)) == static_cast<std::uint32_t>(any_sign));
      RC_ASSERT(bits_for(type, std::to_string(no_sign)) == no_sign);
    }
  }));
  EXPECT_EQ(bits_for(".u64", "-1"), UINT64_MAX);
  EXPECT_EQ(bits_for(".u16", "{ short = -2 }"), 0xfffeU);
  for (const char* value : {"256", "-129", "1.5", "{ int = 1 }", "'x'", "[1, 2]"}) {
    EXPECT_THAT(input_error_of([&] { bits_for(".u8", value); }), HasSubstr("parameter")) << value;
  }
}

TEST(CudaLaunch, PlainBitsTakeAFloatIfItIsWrittenAsOne) {
  EXPECT_EQ(bits_for(".b32", "1.0"), 0x3f800000U);
  EXPECT_EQ(bits_for(".b32", "{ float = 1 }"), 0x3f800000U);
  EXPECT_EQ(bits_for(".b32", "1"), 1U);
  EXPECT_EQ(bits_for(".f32", "1"), 0x3f800000U);
}

TEST(CudaLaunch, A64BitIntegerTakesABufferOrNull) {
  for (const char* value : {"'x'", "{ null = true }"}) {
    const BoundArguments bound = bind_to(ptx_parameter(".u64"), value);
    EXPECT_TRUE(std::holds_alternative<BufferArgument>(bound.arguments.at(0)));
    EXPECT_THAT(bound.warnings, IsEmpty());
  }
}

TEST(CudaLaunch, A3VectorHasNoPadding) {
  Parameter parameter{.name = "v", .type_name = "float3", .type = ElementType{Scalar::F32, 3}, .size = 12};
  EXPECT_EQ(std::get<ValueArgument>(bind_to(parameter, "[1, 2, 3]").arguments.at(0)).bytes.size(), 12U);
  parameter.kind = ParameterKind::GlobalPointer;
  EXPECT_THAT(bind_to(parameter, "'x'").warnings.at(0).message, HasSubstr("parameter 'float3* v' does not"));
}

TEST(CudaLaunch, LimitsSpeakOfThreadsBlocksAndSharedMemory) {
  KernelSignature kernel{.api = Api::Cuda};
  const auto broken = [&](const Size3& global, const Size3& block, std::uint64_t shared = 0) {
    return broken_limits({{2, global, block}, shared}, kernel, kDefaultCudaLimits);
  };
  EXPECT_THAT(broken({1024, 65535, 1}, {1024, 1, 1}, 227 << 10), IsEmpty());
  EXPECT_THAT(broken({64, 32, 1}, {64, 32, 1}),
              ElementsAre(HasSubstr("64x32 is 2048 threads, but a block may have 1024")));
  EXPECT_THAT(broken({1, 65536, 1}, {1, 1, 1}),
              ElementsAre("the grid has 65536 blocks on axis 1, but the limit is 65535; 1x2 would fit"));
  kernel.local_bytes = 1;
  EXPECT_THAT(broken({1, 1, 1}, {1, 1, 1}, 227 << 10),
              ElementsAre(HasSubstr("shared memory (1 static, 232448 dynamic)")));
  kernel.local_bytes = 50000;
  kernel.max_group_size = 32;
  EXPECT_THAT(broken({64, 1, 1}, {64, 1, 1}), ElementsAre(HasSubstr("launch bounds allow 32; 32x1 would fit"),
                                                          HasSubstr("50000 bytes of static shared memory")));
  EXPECT_EQ(choose_local_size({1, {1024, 1, 1}}, kernel, kDefaultCudaLimits), (Size3{32, 1, 1}));
}

TEST(CudaLaunch, FindingsNameTheThreadAndItsBlock) {
  const Finding finding{.kernel = "k",
                        .count = 3,
                        .work_items = 3,
                        .work_item = Size3{70, 0, 0},
                        .group = Size3{2, 0, 0},
                        .thread = Size3{6, 0, 0}};
  EXPECT_THAT(DiagnosticWriter(false).format(finding),
              HasSubstr("first by thread 6 in block 2 of kernel 'k'; 3 threads in all"));
  EXPECT_THAT(to_json({Report{.findings = {finding}}}), testing::ContainsRegex("\"thread\": .\\s+6,"));
}

}  // namespace
}  // namespace kernscope::core::test
