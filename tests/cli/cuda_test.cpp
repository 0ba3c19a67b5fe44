#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

TEST(CudaCommands, MalformedPtxIsStatus2WithItsPlace) {
  Scratch scratch;
  const ProcessResult result =
      kernscope({"run", scratch.write("k.ptx", ".version 8.0\r\n.target sm_80\r\n.entry k { mov a b; }"),
                 "--global", "1"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("k.ptx:3:18: error: expected ',' or ';'"));
}

TEST(CudaCommands, FlagsOfTheOtherLanguageAreRefused) {
  Scratch scratch;
  const std::string ptx = scratch.write("k.ptx", "");
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes{
      {{"run", ptx}, "needs --grid, --block and"},
      {{"run", ptx, "--global", "1", "--offset", "1"}, "a CUDA grid always starts at 0"},
      {{"run", ptx, "--global", "1", "--arg", "s=local:4"}, "--shared BYTES"},
      {{"run", ptx, "--global", "1", "--shared", "1,2"}, "one size in bytes"},
      {{"run", scratch.write("k.cl", ""), "--global", "1", "--shared", "4"}, "NAME=local:BYTES"}};
  for (const auto& [arguments, message] : mistakes) {
    const ProcessResult result = kernscope(arguments);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST(CudaCommands, WithoutNvrtcThereIsAMessageAndStatus3) {
  Scratch scratch;
  const ProcessResult result =
      kernscope({"run", scratch.write("k.cu", "__global__ void k() {}"), "--global", "1"},
                {{"KERNSCOPE_NVRTC=" + scratch.path("absent.so")}});
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("cannot load NVRTC from KERNSCOPE_NVRTC"));
}

constexpr const char* kTemplate = R"(
  template <class T, int N> __global__ void __launch_bounds__(32) scale(T* out, const T* in, T gain, int n) {
    extern __shared__ float stage[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = N * gain * in[i];
  })";

TEST(CudaCommands, RunsATemplateWithoutALaunchFile) {
  SKIP_WITHOUT_NVRTC();
  Scratch scratch;
  const auto run = [&](const std::string& kernel) {
    return kernscope({"run", scratch.write("k.cu", kTemplate), "--kernel", kernel, "--grid", "2", "--block",
                      "4", "--shared", "16", "--arg", "out=float[7]", "--arg", "in=float[8]:iota", "--arg",
                      "gain=2", "--arg", "n=8"});
  };
  const ProcessResult result = run("scale<float,3>");
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_THAT(result.out, AllOf(HasSubstr("scale<float, 3> on emulator: grid 2, block 4"),
                                HasSubstr("thread 3 in block 1")));
  EXPECT_THAT(run("scale").err, HasSubstr("a template is named with its arguments"));
}

TEST(CudaCommands, InitWritesALaunchFileThatRuns) {
  SKIP_WITHOUT_NVRTC();
  Scratch scratch;
  ASSERT_EQ(kernscope({"init", scratch.write("k.cu", kTemplate), "--kernel", "scale<double, 2>"}).status, 0);
  const ProcessResult result = kernscope({"run", scratch.path("k.toml")});
  EXPECT_THAT(result.out, AllOf(HasSubstr("grid 32, block 32"), HasSubstr("no findings"))) << result.err;
}

TEST(CudaCommands, InitGuessesThatWideIntegersOfPtxAreBuffers) {
  Scratch scratch;
  const std::string source = scratch.write("k.ptx", R"(.version 8.0 .target sm_80
    .entry k(.param .u64 k_param_0, .param .b32 k_param_1) {
      .reg .b64 out;
      ld.param.u64 out, [k_param_0];
      st.global.u32 [out], 0;
    })");
  ASSERT_EQ(kernscope({"init", source}).status, 0);
  const ProcessResult result = kernscope({"run", scratch.path("k.toml"), "--checks", "memory"});
  EXPECT_THAT(result.out, HasSubstr("no findings")) << result.err;
}

}  // namespace
}  // namespace kernscope::core::test
