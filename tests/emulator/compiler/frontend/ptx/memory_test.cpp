#include "tests/emulator/compiler/frontend/ptx/builds.hpp"
#include "tests/support/twins.hpp"

namespace kernscope::core::test {
namespace {

using CudaMemory = NeedsNvrtc;

TEST_F(CudaMemory, EachArrayHasItsOwnBoundsAndItsSourceName) {
  for (const char* space : {"__shared__", "__constant__", "__device__"}) {
    SCOPED_TRACE(space);
    const KernelRun run =
        expect_cuda_twins("namespace ns { " + std::string(space) + R"( float first[8], second[8]; }
      __global__ void k(float* out, int n) {
        if (__isShared(ns::first)) for (int i = 0; i < n; ++i) ((volatile float*)ns::first)[i] = ((volatile float*)ns::second)[i] = 1;
        *out = ns::first[EITHER(n, n - 1)] + ns::second[n - 1];  // finding: out-of-bounds
      })",
                          "1", "out=float[1] n=8");
    EXPECT_THAT(run.text(), HasSubstr("ns::first[8]"));
  }
}

TEST_F(CudaMemory, APointerChosenAtRunTimeKeepsItsArray) {
  const KernelRun run = expect_cuda_twins(R"(
    __device__ __noinline__ void put(int* to, int i) {
      to[i] = i;  // finding: out-of-bounds
    }
    __global__ void k(int* big, int n) {
      __shared__ int small[EITHER(4, 8)];
      put(threadIdx.x ? small : big, n);
    })",
                                          "2/2", "big=int[8] n=4");
  EXPECT_THAT(run.text(), AllOf(HasSubstr("small[4]"), HasSubstr("thread 1 in block 0")));
}

TEST_F(CudaMemory, AFaultInAHeaderIsReportedAtTheUsersLine) {
  expect_cuda_twins(R"(
    __global__ void k(int* counts, int n) {
      atomicAdd(&counts[EITHER(n, n - 1)], 1);  // finding: out-of-bounds
    })",
                    "1", "counts=int[4]:fill=0 n=4");
}

TEST_F(CudaMemory, PrivateArraysHaveTheirOwnBoundsInADebugBuild) {
  const KernelRun run = expect_twins(R"(
    __global__ void k(int* out, int n) {
      int before[4] = {}, after[4] = {};
      before[EITHER(n, n - 1)] = 1;  // finding: out-of-bounds
      *out = before[0] + after[0];
    })",
                                     "1", "out=int[1] n=4", kCudaDebug);
  EXPECT_THAT(run.text(), HasSubstr("before[4]"));
}

TEST_F(CudaMemory, PointersMayWalkBackwardsAndLeaveTheirArray) {
  const auto out = clean_output(R"(
    __global__ void k(int* out, const int* in, int n) {
      __shared__ int shared[8];
      int own[8];
      for (int i = 0; i < n; ++i) own[i] = shared[i] = in[i];
      int* to = out;
      for (const int* p = own + n - 1; p >= own; --p) *to++ = *p;
      for (const int* p = shared + n; p-- != shared;) *to++ = *p;
      const int* far = in - 1000;
      *to = far[1000 + n - 1] + (to - out);
    })",
                                "1", "out=int[7] in=int[3]:iota=1 n=3");
  EXPECT_THAT(out, ElementsAre(3, 2, 1, 3, 2, 1, 9));
}

TEST_F(CudaMemory, PointersSurviveRoundingSwappingAndStorage) {
  const auto out = clean_output(R"(
    __global__ void k(int* out, int* other, int n) {
      __shared__ char bytes[64];
      __shared__ int* volatile kept[2];
      int* a = (int*)(((size_t)(bytes + 1) + 15) & ~size_t{15});
      int* b = other;
      for (int i = 0; i < n; ++i) { *a = i; int* t = a; a = b; b = t; }
      kept[0] = a;
      kept[1] = b;
      out[0] = *(int*)((char*)out + ((char*)kept[0] - (char*)out));
      out[1] = *kept[1];
    })",
                                "1", "out=int[2] other=int[1] n=5");
  EXPECT_THAT(out, ElementsAre(3, 4));
}

TEST_F(CudaMemory, ModuleVariablesStartWithTheirInitialisers) {
  EXPECT_THAT(clean_output(R"(
    __device__ int numbers[4] = {5, -6};
    __device__ int* middle = numbers + 1;
    __constant__ struct { char c; double d; } mixed[2] = {{'a', 2.5}, {'b', -4}};
    __global__ void k(int* out, int i) { out[0] = *middle; out[1] = numbers[i + 2]; out[2] = mixed[i].c + mixed[i].d; })",
                           "1", "out=int[3] i=1"),
              ElementsAre(-6, 0, 94));
}

TEST_F(CudaMemory, AWriteToConstantMemoryIsAViolation) {
  expect_cuda_twins(R"(
    EITHER(__constant__, __device__) int table[2];
    __global__ void k(int* other, int i) {
      int* volatile choices[2] = {other, table};
      *choices[i] = 1;  // finding: access-violation
    })",
                    "1", "other=int[1] i=1");
}

TEST_F(CudaMemory, AnIntegerDivisionByZeroIsReported) {
  expect_cuda_twins(R"(
    __global__ void k(int* out) {
      out[threadIdx.x] = 100 / (threadIdx.x MEND(+1));  // finding: division-by-zero
    })",
                    "4/4", "out=int[4]");
}

}  // namespace
}  // namespace kernscope::core::test
