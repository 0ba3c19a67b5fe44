// The CUDA back end against fake_cuda.cpp.

#include <fmt/format.h>

#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

constexpr const char* kModule = R"(.version 8.0
.target sm_80
.address_size 64
.const .u32 _ZN2ns5tableE[2];
.entry pack(.param .u64 out, .param .u32 value, .param .align 8 .b8 pair[16]) { ret; }
.entry _Z4idlev() { ret; }
.entry fail() { ret; }
.entry hang() { ret; }
)";

ProcessResult with_fake(const std::vector<std::string>& arguments,
                        const std::string& setting = "FAKE_CUDA_FAIL=") {
  return kernscope(arguments, {{std::string("LD_LIBRARY_PATH=") + kFakeCudaFolder, setting}});
}

ProcessResult run_launches(const std::string& tables, const std::string& setting = "FAKE_CUDA_FAIL=") {
  Scratch scratch;
  scratch.write("k.ptx", kModule);
  return with_fake({"run", scratch.write("k.toml", "source = 'k.ptx'\n" + tables), "--on", "cuda:1"},
                   setting);
}

ProcessResult run_source(const std::string& name, const std::string& text, const std::string& kernel,
                         const std::string& timeout = "60") {
  Scratch scratch;
  return with_fake({"run", scratch.write(name, text), "--on", "cuda", "--kernel", kernel, "--global", "1",
                    "--timeout", timeout});
}

TEST(CudaDriver, ListsItsDevices) {
  EXPECT_THAT(with_fake({"devices"}).out,
              AllOf(HasSubstr("cuda:1     Fake GPU 11 (sm_90, driver for CUDA 12.4)"),
                    HasSubstr("blocks of up to 1024 threads (1024x1024x64), 100 KiB of shared memory")));
}

TEST(CudaDriver, PacksNumbersOffsetsAndPointersInStructs) {
  const ProcessResult result = run_launches(R"(
    buffers.ints = { type = "int", shape = 3 }
    buffers.floats = { type = "float", shape = 2, fill = 9 }
    expect = { ints.values = [7, 0, -5], floats.values = [9, 1.5] }
    [[launch]]
    kernel = "pack"
    global = 1
    args = [{ buffer = "ints", offset = 8 }, -5,
            { bytes = "0000c03f 00000000 ffffffff ffffffff", pointers = [{ at = 8, buffer = "floats", offset = 4 }] }]
    [[launch]]
    kernel = "pack"
    global = 1
    args = { out = "ints", value = 7, pair = { float4 = 0 } })");
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST(CudaDriver, LaunchesBySymbolWithLargeSharedMemoryAndTimesByEvents) {
  EXPECT_THAT(
      run_launches("launch = [{ kernel = 'idle', grid = [2, 3, 4], block = [5, 6, 7], shared = 90000 }]").out,
      HasSubstr("_Z4idlev<<<(2,3,4),(5,6,7),90000>>> for sm_80\nidle on cuda:1: grid 2x3x4, block 5x6x7, "
                "250.00 ms"));
}

TEST(CudaDriver, FindsVariablesByTheirSourceNames) {
  const auto with_variable = [](const char* name, int size) {
    return run_launches(
        fmt::format("variables.'{0}' = {{ type = 'int', shape = {1} }}\nexpect.'{0}'.iota = 13\nlaunch = [{{ "
                    "kernel = 'idle', global = 1 }}]",
                    name, size));
  };
  EXPECT_THAT(with_variable("ns::table", 2).out,
              HasSubstr("ns::table[1] is 0, expected 14; 1 of 2 values differs"));
  EXPECT_THAT(with_variable("ns::table", 3).err,
              HasSubstr("has 8 bytes, but its type and shape here give 12"));
  EXPECT_THAT(with_variable("table", 2).err, HasSubstr("unknown variable 'table'; valid names: ns::table"));
}

TEST(CudaDriver, RefusesLaunchesBeyondTheDevicesOrTheKernelsLimits) {
  for (const auto& [sizes, message] : {std::pair("block = 1, shared = 102401", "the limit is 102400"),
                                       std::pair("block = 1024", "at 128 registers each only 512 fit")}) {
    const ProcessResult result =
        run_launches(fmt::format("launch = [{{ kernel = 'idle', grid = 1, {} }}]", sizes));
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, AllOf(HasSubstr(message), Not(HasSubstr("<<<"))));
  }
}

TEST(CudaDriver, NamesEachErrorWithItsCall) {
  const std::string tables =
      "buffers.x = { type = 'int', shape = 1, fill = 0 }\nexpect.x.fill = 0\nlaunch = [{ kernel = 'idle', "
      "global = 1 }]";
  for (const char* call : {"cuInit", "cuDevicePrimaryCtxRetain", "cuModuleLoadDataEx", "cuMemAlloc",
                           "cuMemcpyHtoD", "cuModuleGetFunction", "cuLaunchKernel", "cuMemcpyDtoH"}) {
    const ProcessResult result = run_launches(tables, fmt::format("FAKE_CUDA_FAIL={} 2", call));
    EXPECT_EQ(result.status, 3) << call;
    EXPECT_THAT(result.err,
                HasSubstr(fmt::format("{} failed with CUDA_ERROR_OUT_OF_MEMORY (as the fake says)", call)));
  }
  EXPECT_THAT(run_launches(tables, "FAKE_CUDA_FAIL=cuInit 100").err, HasSubstr("no CUDA device was found"));
  EXPECT_THAT(run_launches(tables, "FAKE_CUDA_FAIL=cuModuleLoadDataEx 222").err,
              HasSubstr("CUDA error 222; update the driver"));
}

TEST(CudaDriver, ShowsTheJitsLogAsBadInput) {
  const ProcessResult result = run_source("k.ptx", std::string(kModule) + ".entry k() { frob; }", "k");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("ptxas: no frob\n"), HasSubstr("k.ptx did not compile")));
}

TEST(CudaDriver, AFailedAssertionOrAHangIsAMessageAndStatus3) {
  const ProcessResult failed = run_source("k.ptx", kModule, "fail");
  EXPECT_EQ(failed.status, 3);
  EXPECT_THAT(failed.err, AllOf(HasSubstr("kernel 'fail' failed on cuda:0"), HasSubstr("CUDA_ERROR_ASSERT"),
                                HasSubstr("Assertion `n > 0` failed")));
  const ProcessResult hung = run_source("k.ptx", kModule, "hang", "1");
  EXPECT_EQ(hung.status, 3);
  EXPECT_THAT(hung.err, HasSubstr("cuda:0 reached the time limit"));
}

TEST(CudaDriver, CompilesTemplatesForAnOlderGpu) {
  SKIP_WITHOUT_NVRTC();
  Scratch scratch;
  const std::string source = scratch.write("k.cu", "template <int N = 3> __global__ void k() {}");
  EXPECT_THAT(
      with_fake({"run", source, "--on", "cuda", "--kernel", "k<>", "--global", "1"}, "FAKE_CUDA_MAJOR=8").out,
      HasSubstr("_Z1kILi3EEvv<<<(1,1,1),(1,1,1),0>>> for sm_80\nk<> on cuda:0"));
}

TEST(CudaDriver, RefusesOpenCLAndAbsentDevices) {
  const ProcessResult result = run_source("k.cl", "kernel void k() {}", "k");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err,
              HasSubstr("k.cl is for OpenCL, which cuda:0 cannot run; use opencl or the emulator"));
  EXPECT_THAT(with_fake({"run", project_file("samples/saxpy.toml"), "--on", "cuda:2"}).err,
              HasSubstr("there is no device cuda:2; this machine has 2 CUDA devices"));
}

TEST(CudaDriver, WithoutOneThereIsAMessageAndStatus3) {
  Scratch scratch;
  // The loader gives up at a file that is no library, so this hides a real driver too.
  scratch.write("libcuda.so.1", "");
  const ProcessResult result =
      kernscope({"run", scratch.write("k.ptx", kModule), "--on", "cuda", "--global", "1"},
                {{"LD_LIBRARY_PATH=" + scratch.path()}});
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("no CUDA driver was found"));
}

TEST(OpenCLDevice, RefusesCuda) {
  SKIP_WITHOUT_OPENCL();
  EXPECT_THAT(
      input_error_of([] { run_kernel(kModule, "1", "", {.backend = "opencl", .file_name = "k.ptx"}); }),
      HasSubstr("k.ptx is for CUDA, which opencl:0 cannot run"));
}

}  // namespace
}  // namespace kernscope::core::test
