#include "tests/emulator/compiler/frontend/ptx/builds.hpp"
#include "tests/support/twins.hpp"

namespace kernscope::core::test {
namespace {

using CudaUninit = NeedsNvrtc;

TEST_F(CudaUninit, SharedMemoryStartsNeverWritten) {
  const KernelRun run = expect_cuda_twins(R"(
    __global__ void k(float* out) {
      __shared__ float parts[64];
      if (threadIdx.x < EITHER(63, 64)) parts[threadIdx.x] = threadIdx.x;
      __syncthreads();
      out[threadIdx.x] = 2 * parts[63 - threadIdx.x];  // finding: uninitialized
    })",
                                          "64/64", "out=float[64]");
  EXPECT_THAT(run.text(), HasSubstr("parts[63]"));
}

TEST_F(CudaUninit, APrivateVariableIsCheckedWithoutAFlag) {
  expect_twins(R"(
    __global__ void k(int* out, int n) {
      int total MEND(= 0);
      for (int i = 0; i < n; ++i) total += i;
      *out = total;  // finding: uninitialized
    })",
               "1", "out=int[1] n=3", kCuda);
}

TEST_F(CudaUninit, PrintingIsAUse) {
  const KernelRun run = expect_cuda_twins(R"(
    __global__ void k(int* out) {
      __shared__ float parts[2];
      if (threadIdx.x < EITHER(1, 2)) parts[threadIdx.x] = 1;
      __syncthreads();
      printf("%c %d %f\n", 'a', threadIdx.x, parts[threadIdx.x]);  // finding: uninitialized
    })",
                                          "2/2", "out=int[1]");
  EXPECT_THAT(run.text(), HasSubstr("prints a never-written value; it comes from parts[1]"));
}

TEST_F(CudaUninit, ATileThatIsCopiedToTheResultIsAUse) {
  expect_cuda_twins(R"(
    __global__ void k(float* out) {
      __shared__ float tile[32];
      if (threadIdx.x < EITHER(31, 32)) tile[threadIdx.x] = 1;
      __syncthreads();
      out[threadIdx.x] = tile[31 - threadIdx.x];  // finding: uninitialized
    })",
                    "32/32", "out=float[32]");
}

TEST_F(CudaUninit, NumbersThatAreAssignedAreNoCopyEvenInCompany) {
  expect_twins(R"(
    __global__ void k(int* out, int* in) {
      in[0] = 1; MEND(in[1] = 2;)
      out[0] = in[0]; out[1] = in[1];  // finding: uninitialized
    })",
               "1", "out=int[2] in=int[2]", kCuda);
}

TEST_F(CudaUninit, ShiftsAndMasksAreArithmetic) {
  for (const std::string value :
       {"2 * x", "x >> 4", "x >> 8", "x << 8", "x & 0xffff", "x | in[1]", "2 * x + 1"}) {
    SCOPED_TRACE(value);
    expect_cuda_twins(R"(
      __global__ void k(unsigned* out, unsigned* in) {
        if (threadIdx.x >= EITHER(1, 0)) in[threadIdx.x] = 0;
        __syncthreads();
        const unsigned x = in[threadIdx.x];
        out[threadIdx.x] = )" +
                          value + R"(;  // finding: uninitialized
      })",
                      "2/2", "out=uint[2] in=uint[2]");
  }
}

TEST_F(CudaUninit, AWordWithPaddingOrUnsetBitFieldsIsCopiedSilently) {
  EXPECT_THAT(clean_output(R"(
    struct alignas(4) Small { char tag; short value; };
    struct Flags { unsigned ready : 1, count : 9; };
    __global__ void k(int* out, char* bytes, int n) {
      __shared__ Small small[2];
      Small* copies = (Small*)bytes;
      Flags* flags = (Flags*)(bytes + 8);
      const int i = threadIdx.x;
      small[i].tag = 1;
      small[i].value = n + i;
      flags[i].ready = 1;
      flags[i].count = n;
      Flags own;
      own.count = 2 * n;
      flags[2 + i] = own;
      __syncthreads();
      copies[i] = small[1 - i];
      __syncthreads();
      out[i] = copies[1 - i].value + flags[1 - i].count + flags[3 - i].count;
    })",
                           "2/2", "out=int[2] bytes=char[24] n=7"),
              ElementsAre(28, 29));
}

TEST_F(CudaUninit, GarbageFollowsAShuffleToItsLane) {
  expect_cuda_twins(R"(
    __global__ void k(int* out, int* in) {
      if (threadIdx.x < EITHER(31, 32)) in[threadIdx.x] = 1;
      __syncwarp();
      const int value = __shfl_sync(~0u, in[31 - threadIdx.x], 0);
      if (threadIdx.x == 5) *out = value + 1;  // finding: uninitialized
    })",
                    "32/32", "out=int[1] in=int[32]");
}

TEST_F(CudaUninit, PaddingAndUnusedMembersAreCopiedSilently) {
  const auto out = clean_output(R"(
    struct Padded { char tag; double value; short tail; };
    struct alignas(16) Partial { int used; int unused[3]; };
    __device__ __noinline__ Padded make(int i) { Padded p; p.tag = 1; p.value = i; p.tail = 2; return p; }
    __device__ __noinline__ int sum(Padded p) { return p.tag + p.value + p.tail; }
    __global__ void k(int* out, char* bytes, int n) {
      __shared__ Padded padded[4];
      __shared__ Partial partial[4];
      Padded* first = (Padded*)bytes;
      Partial* second = (Partial*)(bytes + 96);
      Padded* third = (Padded*)(bytes + 160);
      const int i = threadIdx.x, j = 3 - i;
      padded[i] = make(i);
      partial[i].used = 10 * i;
      __syncthreads();
      first[i] = padded[j];
      second[i] = partial[j];
      memcpy(third + i, padded + j, n);
      __syncthreads();
      out[i] = sum(first[j]) + second[j].used + sum(third[j]);
    })",
                                "4/4", "out=int[4] bytes=char[256] n=24");
  EXPECT_THAT(out, ElementsAre(6, 18, 30, 42));
}

TEST_F(CudaUninit, BitFieldsAndHalfWrittenVectorsAreSilent) {
  EXPECT_THAT(clean_output(R"(
    struct Bits { unsigned low : 3, middle : 9, high : 20; };
    __global__ void k(int* out, int n) {
      __shared__ Bits bits[2];
      __shared__ float4 vectors[2];
      bits[threadIdx.x].middle = n + threadIdx.x;
      vectors[threadIdx.x].x = vectors[threadIdx.x].z = n;
      __syncthreads();
      const float4 v = vectors[1 - threadIdx.x];
      out[threadIdx.x] = bits[1 - threadIdx.x].middle + v.x + v.z;
    })",
                           "2/2", "out=int[2] n=7"),
              ElementsAre(22, 21));
}

}  // namespace
}  // namespace kernscope::core::test
