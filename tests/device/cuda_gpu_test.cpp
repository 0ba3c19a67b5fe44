// The CUDA back end on a real GPU.

#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

const RunSettings kOnGpu{.backend = "cuda", .file_name = "kernel.cu"};

class CudaGpu : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_CUDA_DEVICE();
    SKIP_WITHOUT_NVRTC();
  }

  static ProcessResult run_body(const std::string& body, const std::string& timeout) {
    Scratch scratch;
    return kernscope({"run", scratch.write("k.cu", "__global__ void k(volatile int* x) {" + body + "}"),
                      "--on", "cuda", "--global", "1", "--arg", "x=int[1]:fill=0", "--timeout", timeout});
  }
};

TEST_F(CudaGpu, RunsATemplateWithMoreThan48KBOfSharedMemory) {
  const KernelRun run = run_file(R"(
    template <class T> __global__ void k(T* out, int last) {
      extern __shared__ char bytes[];
      if (threadIdx.x == 1) bytes[last] = 7;
      __syncthreads();
      out[threadIdx.x] = bytes[last];
    })",
                                 R"(buffers.out = { type = "float", shape = 2 }
    launch = [{ kernel = "k<float>", grid = 1, block = 2, shared = 60000, args = { out = "out", last = 59999 } }])",
                                 kOnGpu);
  EXPECT_THAT(run.values<float>("out"), ElementsAre(7, 7));
  EXPECT_GT(run.report.launches.at(0).run_seconds, 0);
}

TEST_F(CudaGpu, TakesVariablesVectorsAndStructsAndCapturesPrintf) {
  const KernelRun run = run_file(R"(
    namespace ns { __constant__ float scale[2]; __device__ int calls = 5; }
    struct Target { int factor; float* to; };
    __global__ void k(Target target, float3 v) {
      *target.to = ns::scale[1] * target.factor + v.z;
      printf("call %d\n", ++ns::calls);
    })",
                                 R"(buffers.out = { type = "float", shape = 2 }
    variables."ns::scale" = { type = "float", shape = 2, values = [1, 2.5] }
    variables."ns::calls" = { type = "int", shape = 1 }
    [[launch]]
    kernel = "k"
    global = 1
    args = [{ bytes = "04000000 00000000 00000000 00000000", pointers = [{ at = 8, buffer = "out", offset = 4 }] }, [1, 2, 3]])",
                                 kOnGpu);
  EXPECT_THAT(run.values<float>("out"), ElementsAre(0, 13));
  EXPECT_THAT(run.values<int>("ns::calls"), ElementsAre(6));
  EXPECT_EQ(run.report.launches.at(0).output, "call 6\n");
}

TEST_F(CudaGpu, ShowsTheJitsLog) {
  const ProcessResult result = run_body(R"(asm volatile("frob;");)", "60");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("'frob'"));
}

TEST_F(CudaGpu, AFaultAnAssertionOrAHangIsAMessageAndStatus3) {
  for (const auto& [body, message] : {std::pair("x[1L << 40] = 1;", "CUDA_ERROR_ILLEGAL_ADDRESS"),
                                      std::pair("assert(*x == 1);", "`*x == 1` failed"),
                                      std::pair("while (*x == 0) {}", "reached the time limit")}) {
    const ProcessResult result = run_body(body, "5");
    EXPECT_EQ(result.status, 3);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace kernscope::core::test
