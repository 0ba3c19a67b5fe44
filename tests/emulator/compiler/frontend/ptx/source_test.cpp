// What the emulator makes of having the source: it checks a build without optimisation, with its types.

#include "tests/emulator/compiler/frontend/ptx/builds.hpp"
#include "tests/support/json_run.hpp"
#include "tests/support/twins.hpp"

namespace kernscope::core::test {
namespace {

using CudaSource = NeedsNvrtc;

TEST_F(CudaSource, APrivateArrayHasBoundsThatNoOptimiserRemoves) {
  const KernelRun run = expect_twins(R"(
    __global__ void k(float* out) {
      float taps[4];
      for (int i = 0; i < 4; ++i) taps[i] = i;
      float sum = 0;
      for (int i = 0; i < EITHER(5, 4); ++i) sum += taps[i];  // finding: out-of-bounds
      *out = sum;
    })",
                                     "1", "out=float[1]", kCuda);
  EXPECT_THAT(run.text(), HasSubstr("reads taps[4], which has 4 floats"));
}

TEST_F(CudaSource, AMemberArrayHasBoundsWhereverItsStructLies) {
  const KernelRun run =
      expect_twins(R"(
    struct List { int items[4], count; __device__ void set(int i) {
      items[i] = 1;  // finding: out-of-bounds
    } };
    struct Shelf { float weight; List lists[2]; char tag[3], more[9]; float grid[2][2], after; List* other; };
    __device__ List table[2];
    __constant__ List fixed;
    __device__ void clear(int* words, int i) {
      words[i] = 0;  // finding: out-of-bounds
    }
    __device__ __forceinline__ int get(const List& list, int i) {
      return list.items[i];  // finding: out-of-bounds
    }
    __global__ void k(Shelf* shelves, List given, int n) {
      const int i = EITHER(n, n - 1);
      __shared__ List common;
      List own = {};
      shelves[1].lists[n - 3].items[i] = 1;  // finding: out-of-bounds
      shelves->lists[i - 2].count = 1;  // finding: out-of-bounds
      shelves->tag[i - 1] = 1;  // finding: out-of-bounds
      shelves->grid[1][i - 2] = 1;  // finding: out-of-bounds
      common.items[i] = fixed.count;  // finding: out-of-bounds
      own.items[i] = 1;  // finding: out-of-bounds
      table[n - 4].items[i] = 1;  // finding: out-of-bounds
      own.count = fixed.items[i];  // finding: out-of-bounds
      own.count += given.items[i];  // finding: out-of-bounds
      shelves->other = table;
      shelves->other->items[i] = 1;  // finding: out-of-bounds
      int* start = table[0].items;
      start[i] = get(own, i);  // finding: out-of-bounds
      clear(shelves->lists[0].items, i);
      table->set(i);
    })",
                   "1", "shelves=uchar[176] given=bytes:" + std::string(40, '0') + " n=4", kCuda);
  EXPECT_THAT(run.text(), HasSubstr("writes items[4], which has 4 ints (a member of shelves[1])"));
}

TEST_F(CudaSource, AStructMayBeWalkedAsWordsAndEndInAnOpenArray) {
  EXPECT_THAT(clean_output(R"(
    struct List { int items[4], count; };
    struct Message { int tags[2]; int body[1]; };
    struct Grid { int cells[2][2], size; };
    __global__ void k(int* out, int* room, int n) {
      __shared__ List list;
      const int i = threadIdx.x;
      ((int*)&list)[i] = i;
      __syncthreads();
      int* words = (int*)&list; const int sum = words[i] + list.items[1] + reinterpret_cast<int*>(&list)[n - 1];
      Message* message = (Message*)room;
      Grid grid = {{{1, 2}, {3, 4}}, 4};
      message->body[i] = message->tags[0] + sum;
      out[i] = message->body[i] + grid.cells[1][n - 6] + (list.items + 3)[2 - n];
    })",
                           "5/5", "out=int[5] room=int[16]:fill=0 n=5"),
              ElementsAre(7, 8, 9, 10, 11));
}

TEST_F(CudaSource, CopyingALargeStructIsNoWalkAlongItsFirstMember) {
  EXPECT_THAT(clean_output(R"(
    struct Words { int first[4]; int rest[60]; };
    struct Letters { char first[4]; char rest[250]; };
    __global__ void k(int* out, Words* kept, int n) {
      Words words, more = {}; more.first[n] = 2;
      Letters letters = {}, other; letters.first[n] = 3;
      words.first[n] = 1;
      if (words.first[n] == 1) *kept = words;
      if (letters.first[n] == 3) other = letters;
      *out = kept->first[n] + more.first[n] + other.first[n];
    })",
                           "1", "out=int[1] kept=int[64] n=1"),
              ElementsAre(6));
}

TEST_F(CudaSource, ObjectsLiveUntilTheirDestructorsHaveRun) {
  EXPECT_THAT(clean_output(R"(
    struct Tally {
      int* total; int own[2];
      __device__ ~Tally() { *total += own[*total % 2]; }
    };
    __device__ __forceinline__ Tally make(int* total, int n) { Tally tally{total, {n, n}}; return tally; }
    __global__ void k(int* out, int n) {
      int total = 0;
      for (int i = 0; i < 4; ++i) {
        Tally tally{&total, {i, i}};
        if (i == n) continue;
        const Tally& kept = Tally{&total, {10, 10}};
        auto add = [&] { total += kept.own[n] + tally.own[n]; };
        add();
        if (i == 2) break;
      }
      { Tally last = make(&total, 0); }
      *out = total;
    })",
                           "1", "out=int[1] n=1"),
              ElementsAre(45));
}

/// a * a is 1 + 2^-11 + 2^-24, and only a fused operation keeps the last term.
const std::string kNearlyCancelling = "1.000244140625, -1.00048828125";

TEST_F(CudaSource, ProductsAreFusedAsInTheDevicesCode) {
  const auto result = [](const std::string& options) {
    return run_file("__global__ void k(float* out, float a, float b) { *out = a * a + b; }",
                    "buffers.out = { type = 'float', shape = 1 }\n[[launch]]\nkernel = 'k'\nglobal = 1\nargs "
                    "= ['out', " +
                        kNearlyCancelling + "]",
                    {.options = options, .file_name = "k.cu"})
        .values<float>("out")
        .front();
  };
  EXPECT_EQ(result(""), 0x1p-24F);
  EXPECT_EQ(result("-dopt=on"), 0x1p-24F);
  EXPECT_EQ(result("-fmad=false"), 0);
}

/// The product reaches its sum through an array, so only the optimiser can fuse them.
TEST_F(CudaSource, DiffsAndExpectationsGetTheDevicesArithmeticAndTheOtherBuildsFindings) {
  Scratch scratch;
  scratch.write("k.cu", R"(__global__ void k(float* out, float a, float b) {
    float products[2];
    for (int i = 0; i < 2; ++i) products[i] = a * a;
    for (int i = 0; i < TERMS; ++i) out[i] = products[2 * i] + b;
  })");
  const auto write = [&](const std::string& terms) {
    return scratch.write("k.toml", "source = 'k.cu'\noptions = '-DTERMS=" + terms +
                                       "'\nbuffers.out = { type = 'float', shape = 2, fill = 0 }\n"
                                       "expect.out.values = [5.9604644775390625e-08, 0]\n[[launch]]\nkernel "
                                       "= 'k'\nglobal = 1\nargs = ['out', " +
                                       kNearlyCancelling + "]");
  };
  const std::string file = write("1");
  EXPECT_THAT(kernscope({"view", file, "out[0:1]", "--csv", "-"}).out, testing::StartsWith("0"));
  EXPECT_THAT(report_of({"run", file}, 0)["findings"], IsEmpty());
  ASSERT_EQ(kernscope({"record", file, "--on", "emulator", "-o", scratch.path("k.ksr")}).status, 0);
  EXPECT_THAT(kernscope({"view", scratch.path("k.ksr"), "out[0:1]", "--csv", "-"}).out,
              testing::StartsWith("5.96"));
  EXPECT_EQ(report_of({"diff", file, "--against", scratch.path("k.ksr"), "--bits"}, 0)["launches"].size(),
            2U);
  EXPECT_EQ(report_of({"diff", write("2"), "--against", "emulator"}, 1)["findings"][0]["kind"],
            "out-of-bounds");
}

TEST_F(CudaSource, AHeaderIsTheUsersWhateverItIsCalledAndHasItsTypes) {
  Scratch scratch;
  scratch.write("include/sm_utils.cuh", R"(__device__ inline void stage(float* out) {
    __shared__ float tile[4][8];
    (&tile[0][0])[threadIdx.x] = 1;
  })");
  const std::string source = scratch.write(
      "k.cu", "#include \"include/sm_utils.cuh\"\n__global__ void k(float* out) { stage(out); }");
  const Json finding =
      report_of({"run", source, "--grid", "1", "--block", "33", "--arg", "out=float[8]"}, 1)["findings"][0];
  EXPECT_EQ(finding["file"], scratch.path("include/sm_utils.cuh"));
  EXPECT_EQ(finding["line"], 3);
  EXPECT_THAT(finding["message"].get<std::string>(), HasSubstr("tile[4][0], which has 4x8 floats"));
}

TEST_F(CudaSource, WhatOnlyTheOptimisedBuildCanRunIsRunSoWithANote) {
  const KernelRun run = run_kernel(R"(
    __device__ int count(int n, int sum) { return n == 0 ? sum : count(n - 1, sum + 2); }
    __global__ void k(int* out, int n) { *out = count(n, 0); })",
                                   "1", "out=int[1] n=100000", kCuda);
  EXPECT_EQ(run.text(), "");
  EXPECT_THAT(run.values<int>("out"), ElementsAre(200000));
  EXPECT_THAT(run.report.notes, ElementsAre(HasSubstr("only as optimised code")));
}

}  // namespace
}  // namespace kernscope::core::test
