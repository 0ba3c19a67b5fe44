#include "model/launch_file/launch_file.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

const RunSettings kOnDevice{.backend = "opencl"};

ProcessResult run_on_device(const std::string& source, const std::string& timeout) {
  Scratch scratch;
  return kernscope({"run", scratch.write("k.cl", source), "--on", "opencl", "--global", "1", "--arg",
                    "x=int[1]:fill=0", "--timeout", timeout});
}

TEST(OpenCLDevice, TakesIncludesMacrosTypedefsAndOffsets) {
  SKIP_WITHOUT_OPENCL();
  Scratch scratch;
  scratch.write("my kernels/real.h", "typedef double real;");
  scratch.write("my kernels/k.cl", R"(#include "real.h"
    kernel void k(global real* x, real a, global int* none) { x[0] = a * (SUM) + (none == 0); printf("said %d\n", 7); })");
  const KernelRun run = run_plan(read_launch_file(scratch.write("a.toml", R"(source = "my kernels/k.cl"
    options = "-D 'SUM=1 + 1'"
    buffers.x = { type = "double", shape = 513 }
    launch = [{ kernel = "k", global = 1, args = [{ buffer = "x", offset = 4096 }, 1.25, { null = true }] }])")),
                                 kOnDevice);
  EXPECT_EQ(run.values<double>("x").back(), 3.5);
  EXPECT_EQ(run.report.launches.at(0).output, "said 7\n");
}

TEST(OpenCLDevice, CarriesBuffersLargerThanOneMessage) {
  SKIP_WITHOUT_OPENCL();
  const auto x = run_kernel("kernel void k(global int* x) { x[get_global_id(0)] += 1; }", "3000000",
                            "x=int[3000000]:iota", kOnDevice)
                     .values<int>("x");
  for (int i = 0; i < 3000000; i += 999) ASSERT_EQ(x[i], i + 1);
}

TEST(OpenCLDevice, ReportsCompileErrorsLimitsAndWhatItCannotDo) {
  SKIP_WITHOUT_OPENCL();
  EXPECT_THAT(input_error_of([] { run_kernel("\nkernel void k() { nope; }", "1", "", kOnDevice); }),
              HasSubstr("kernel.cl:2:"));
  EXPECT_EQ(run_kernel("kernel void k() {}", "10/4", "", kOnDevice).finding().kind, FindingKind::Limit);
  EXPECT_THAT(input_error_of([] {
                run_file("kernel void k() {}",
                         "variables.v = { type = 'int', shape = 1 }\nlaunch = [{ kernel = 'k', global = 1 }]",
                         kOnDevice);
              }),
              HasSubstr("not supported on OpenCL devices"));
}

TEST(OpenCLDevice, ACrashIsAMessageAndStatus3) {
  SKIP_WITHOUT_OPENCL();
  const ProcessResult result = run_on_device("kernel void k(global int* x) { x[1L << 44] = 1; }", "60");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("kernel"));
}

TEST(OpenCLDevice, AHangIsAMessageAndStatus3) {
  SKIP_WITHOUT_OPENCL();
  const ProcessResult result =
      run_on_device("kernel void k(volatile global int* x) { while (*x == 0) {} }", "3");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("reached the time limit"));
}

TEST(OpenCLDevice, WithoutADriverOrAWorkerOnlyTheEmulatorIsListed) {
  const Scratch empty;
  const std::string file = project_file("samples/saxpy.toml");
  for (const auto& [setting, message] :
       {std::pair("OCL_ICD_VENDORS=" + empty.path(), "no OpenCL device was found"),
        std::pair("KERNSCOPE_WORKER=" + empty.path("absent"), "cannot start the device worker")}) {
    const ProcessResult listed = kernscope({"devices"}, {{setting}});
    EXPECT_EQ(listed.status, 0);
    EXPECT_THAT(listed.out, AllOf(HasSubstr("emulator"), HasSubstr(message)));
    const ProcessResult run = kernscope({"run", file, "--on", "opencl"}, {{setting}});
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace kernscope::core::test
