// Recursion, function pointers, and the device's runtime library.

#include "tests/emulator/compiler/frontend/ptx/builds.hpp"

namespace kernscope::core::test {
namespace {

using CudaCalls = NeedsNvrtc;

TEST_F(CudaCalls, MutualRecursionKeepsEachFramesArray) {
  const auto out = clean_output(R"(
    __device__ __noinline__ int odd(int n, const int* above);
    __device__ __noinline__ int even(int n, const int* above) {
      int mine[3] = {n, 2 * n, above[n % 3]};
      return n == 0 ? 0 : odd(n - 1, mine) + mine[1] + mine[2] - above[n % 3];
    }
    __device__ __noinline__ int odd(int n, const int* above) {
      int mine[3] = {above[0], n, n};
      return n == 0 ? 0 : even(n - 1, mine) + mine[1 + n % 2] * 2;
    }
    __global__ void k(int* out) {
      int top[3] = {1, 2, 3};
      out[threadIdx.x] = even(threadIdx.x, top);
    })",
                                "6/6", "out=int[6]");
  EXPECT_EQ(out, tabulate(6, [](int n) { return n * (n + 1); }));
}

TEST_F(CudaCalls, ARecursiveFunctionMayHoldABarrier) {
  const auto out = clean_output(R"(
    __device__ __noinline__ int fold(int* values, int half) {
      if (half == 0) return values[0];
      if (threadIdx.x < half) values[threadIdx.x] += values[threadIdx.x + half];
      __syncthreads();
      return fold(values, half / 2) ^ half;
    }
    __global__ void k(int* out) {
      __shared__ int values[64];
      values[threadIdx.x] = threadIdx.x;
      __syncthreads();
      out[threadIdx.x] = fold(values, blockDim.x / 2);
    })",
                                "64/64", "out=int[64]");
  EXPECT_THAT(out, Each(2016 ^ 63));
}

TEST_F(CudaCalls, EndlessRecursionIsATrap) {
  const KernelRun run = expect_cuda_twins(R"(
    __device__ __noinline__ int down(int n) { return n == 0 ? 1 : 3 * down(n - EITHER(2, 1)) ^ n; }  // finding: trap
    __global__ void k(int* out, int n) { *out = down(n); })",
                                          "1", "out=int[1] n=5");
  EXPECT_THAT(run.text(), HasSubstr("stack"));
}

TEST_F(CudaCalls, ATableOfFunctionPointers) {
  const auto out = clean_output(R"(
    __device__ int twice(int x) { return 2 * x; }
    __device__ int square(int x) { return x * x; }
    __device__ int (*table[2])(int) = {twice, square};
    __global__ void k(int* out) { out[threadIdx.x] = table[threadIdx.x % 2](threadIdx.x); })",
                                "8/8", "out=int[8]");
  EXPECT_THAT(out, ElementsAre(0, 1, 4, 9, 8, 25, 12, 49));
}

TEST_F(CudaCalls, ACallThroughNullIsAnInvalidPointer) {
  expect_cuda_twins(R"(
    __device__ int twice(int x) { return 2 * x; }
    __device__ int (*table[2])(int) = {twice, MEND(twice)};
    __global__ void k(int* out) {
      out[threadIdx.x] = table[threadIdx.x](3);  // finding: invalid-pointer
    })",
                    "2/2", "out=int[2]");
}

TEST_F(CudaCalls, VirtualCallsOnObjectsFromNew) {
  const auto out = clean_output(R"(
    struct Shape { virtual int area() const = 0; virtual ~Shape() {} };
    struct Square : Shape { int side; Square(int s) : side(s) {} int area() const override { return side * side; } };
    struct Strip : Shape { char width = 2; long length; Strip(int l) : length(l) {} int area() const override { return width * length; } };
    __device__ __noinline__ Shape* make(int i) { return i % 2 ? (Shape*)new Square(i) : new Strip(i); }
    __global__ void k(int* out) {
      Shape* shape = make(threadIdx.x);
      out[threadIdx.x] = shape->area();
      delete shape;
    })",
                                "6/6", "out=int[6]");
  EXPECT_THAT(out, ElementsAre(0, 1, 4, 9, 8, 25));
}

TEST_F(CudaCalls, MallocsBlocksLastFromLaunchToLaunch) {
  const KernelRun run = run_file(R"(
    __device__ int* kept[4];
    __global__ void make() { kept[threadIdx.x] = (int*)malloc(8); kept[threadIdx.x][1] = threadIdx.x + 5; }
    __global__ void use(int* out) { out[threadIdx.x] = kept[3 - threadIdx.x][1]; free(kept[3 - threadIdx.x]); })",
                                 R"(buffers.out = { type = "int", shape = 4 }
    launch = [{ kernel = "make", global = 4, args = [] }, { kernel = "use", global = 4, args = ["out"] }])",
                                 kCuda);
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(8, 7, 6, 5));
}

TEST_F(CudaCalls, MallocGivesNullWhenTheHeapIsFull) {
  EXPECT_THAT(clean_output(R"(
    __global__ void k(int* out, int bytes) {
      volatile char* block = (char*)malloc(bytes);
      if (block) *block = 1;
      *out = block == nullptr;
    })",
                           "1", "out=int[1] bytes=100000000"),
              ElementsAre(1));
}

TEST_F(CudaCalls, HeapBlocksAreChecked) {
  const std::string head = "__global__ void k(int* out, int n) { volatile int* p = (int*)malloc(n * 4);\n";
  for (const char* body : {
           "p[EITHER(n, n - 1)] = 1;  // finding: out-of-bounds\n free((void*)p); }",
           "p[0] = 1; EITHER(free((void*)p), );\n *out = p[0];  // finding: invalid-pointer\n }",
           "p[0] = 1; EITHER(free((void*)p), );\n free((void*)p);  // finding: invalid-pointer\n }",
           "p[0] = 1;\n free((void*)(p + EITHER(1, 0)));  // finding: invalid-pointer\n }",
           "MEND(p[1] = 1);\n *out = p[1] + 1;  // finding: uninitialized\n }",
       }) {
    SCOPED_TRACE(body);
    expect_cuda_twins(head + body, "1", "out=int[1] n=4");
  }
}

TEST_F(CudaCalls, VectorsAndHalvesArePassedAsNumbers) {
  EXPECT_THAT(clean_output(R"(
    #include <cuda_fp16.h>
    __global__ void k(int* out, float3 v, uchar3 c, __half h, double2 d) { *out = v.z + c.z + (float)h + d.y; })",
                           "1", "out=int[1] v=1,2,3 c=10,20,30 h=300 d=1000,2000"),
              ElementsAre(2333));
}

TEST_F(CudaCalls, PrintfTakesEveryKindOfArgument) {
  const KernelRun run = run_kernel(R"(
    __global__ void k(int* out) {
      *out = printf("%d %5.2f %s %c %llx %hd%%\n", -3, 1.5f, "text", 'x', 1ULL << 40, (short)7);
    })",
                                   "1", "out=int[1]", kCuda);
  EXPECT_EQ(run.report.launches.at(0).output, "-3  1.50 text x 10000000000 7%\n");
  EXPECT_THAT(run.values<int>("out"), ElementsAre(6));
}

TEST_F(CudaCalls, AFailedAssertionQuotesItself) {
  const KernelRun run = expect_cuda_twins(R"(
    __global__ void k(int n) {
      assert(threadIdx.x < n MEND(+1));  // finding: trap
    })",
                                          "4/4", "n=3");
  EXPECT_THAT(run.text(), AllOf(HasSubstr("threadIdx.x < n"), HasSubstr("thread 3 in block 0")));
}

TEST_F(CudaCalls, SwitchesAndWideIntegers) {
  const auto out = clean_output(R"(
    __global__ void k(int* out) {
      unsigned long long x = 0x8000000000000000ull + threadIdx.x;
      switch (threadIdx.x) {
        case 0: x = __umul64hi(x, 6); break;
        case 1: x = x % 1000; break;
        case 2: x = __clzll(x >> 9); break;
        case 3: x = __popcll(x);
        case 4: x += 10; break;
        case 5: x = __ffsll(x - 5); break;
        default: x = 77;
      }
      out[threadIdx.x] = x;
    })",
                                "7/7", "out=int[7]");
  EXPECT_THAT(out, ElementsAre(3, 809, 9, 13, 14, 64, 77));
}

TEST_F(CudaCalls, ALoopThatWaitsForTheClockEnds) {
  EXPECT_THAT(clean_output(R"(
    __global__ void k(int* out) {
      const long long start = clock64();
      while (clock64() - start < 10000) __nanosleep(20);
      out[threadIdx.x] = 1;
    })",
                           "2/2", "out=int[2]"),
              Each(1));
}

}  // namespace
}  // namespace kernscope::core::test
