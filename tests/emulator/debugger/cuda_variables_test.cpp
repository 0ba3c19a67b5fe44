#include "tests/emulator/debugger/debugged.hpp"

namespace kernscope::core::test {
namespace {

class CudaVariables : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_NVRTC(); }
};

TEST_F(CudaVariables, HaveTheirSourceTypes) {
  const Debugged debugged(plan_for(R"(namespace shapes {
    enum class Kind : char { Round, Flat = 4 };
    struct Base { int id; };
    struct Box : Base {
      unsigned low : 3, high : 5;
      double size;
      __device__ double scaled(const int& by) const {
        return size * by + id;  // member
      }
    };
    }
    __constant__ int kTable[2] = {8, 9};
    __device__ float counter = 2.5f;
    __global__ void k(double* out, int n) {
      __shared__ short cells[2][2];
      extern __shared__ int spare[];
      bool is_odd = threadIdx.x % 2;
      shapes::Kind kind = shapes::Kind::Flat;
      shapes::Box box;
      box.id = 4, box.low = 5, box.high = 17, box.size = 0.25;
      long long wide = -1LL << 40;
      int& alias = box.id;
      auto twice = [=](int x) {
        return 2 * x + n;  // lambda
      };
      cells[threadIdx.x][1] = twice(alias) + is_odd + int(kind);  // here
      out[threadIdx.x] = box.scaled(n) + wide + kTable[1] + counter + cells[threadIdx.x][1];
    })",
                                   "2/2", "out=double[2] n=6", kCuda));
  debugged.run_to("here", "is_odd");
  for (const auto& [expression, text] :
       std::vector<std::pair<std::string, std::string>>{{"is_odd", "true"},
                                                        {"kind", "shapes::Kind::Flat"},
                                                        {"kind == Kind::Flat", "1"},
                                                        {"box", "{id = 4, low = 5, high = 17, size = 0.25}"},
                                                        {"alias", "4"},
                                                        {"wide", "-1099511627776"},
                                                        {"cells[1]", "{<never written>, <never written>}"},
                                                        {"kTable", "{8, 9}"},
                                                        {"counter * 2", "5"},
                                                        {"out + threadIdx.x", "&out[1]"}})
    EXPECT_EQ(debugged.text(expression), text) << expression;
  debugged->assign("box.high", "2");
  EXPECT_EQ(debugged.text("box.low + box.high"), "7");
  debugged.run_to("lambda");
  EXPECT_EQ(debugged.text("x + n"), "10");
  debugged.run_to("member");
  EXPECT_EQ(debugged.text("size * by"), "1.5");
  EXPECT_EQ(debugged.text("cells[1][1]", 1), "19");
}

TEST_F(CudaVariables, EachLevelOfARecursionHasItsOwn) {
  const Debugged debugged(plan_for(R"(__device__ int factorial(int n) {
      int below = n - 1;
      if (n <= 1) return 1;  // bottom
      return n * factorial(below);
    }
    __global__ void k(int* out) {
      out[0] = factorial(4);
    })",
                                   "1/1", "out=int[1]", kCuda));
  debugged.run_to("bottom", "n == 1");
  ASSERT_EQ(debugged->backtrace().size(), 5U);
  for (std::size_t frame = 0; frame < 4; ++frame)
    EXPECT_EQ(debugged.text("below", frame), std::to_string(frame));
  debugged->assign("n", "10", {2});
  debugged.go(Motion::Finish);
  EXPECT_EQ(debugged->backtrace().size(), 4U);
  EXPECT_EQ(debugged.text("n"), "2");
  debugged.go(Motion::Continue);
  EXPECT_EQ(debugged.text("out[0]"), "80");
}

// NVRTC moves these from register to register, and OpenCL C says what an edit at each line should do.
TEST_F(CudaVariables, AnEditAtAnyLineActsAsItDoesInOpenCL) {
  const std::string body = R"(
      int sum = 1;
      for (int turn = 0; turn < 3; ++turn) {
        int before = sum;
        if (turn == 1)
          sum = 7;
        else
          sum += before + turn;
        out[turn] = sum * 1000 + before;
      }
      out[3] = sum;
    })";
  const Debugged opencl(plan_for("kernel void k(global int* out) {" + body, "1/1", "out=int[4]"));
  const Debugged cuda(plan_for("__global__ void k(int* out) {" + body, "1/1", "out=int[4]", kCuda));
  for (const unsigned line : {3, 4, 5, 6, 8, 9, 11}) {
    for (const int hits : {1, 2, 3}) {
      const auto result = [&](const Debugged& debugged) {
        debugged->go_to(debug::RunId{});
        const int id = debugged->add_breakpoint({.where = {.line = line}}).id;
        for (int hit = 0; hit < hits; ++hit) debugged.go(Motion::Continue);
        debugged->remove_breakpoint(id);
        if (debugged->focus()) debugged->assign("sum", "sum + 100");
        debugged.go(Motion::Continue);
        return debugged.text("::out");
      };
      EXPECT_EQ(result(cuda), result(opencl)) << "line " << line << ", hit " << hits;
    }
  }
}

TEST_F(CudaVariables, AreRightInEveryLaneAfterAShuffle) {
  const Debugged debugged(plan_for(R"(__global__ void k(int* out) {
      int own = threadIdx.x * 10;
      int other = __shfl_xor_sync(~0u, own, 1);  // shuffle
      out[threadIdx.x] = other;
    })",
                                   "64/64", "out=int[64]", kCuda));
  debugged->go_to(emulator::WorkItem{0, 34});
  debugged.run_to("shuffle");
  debugged.go(Motion::Next);
  EXPECT_EQ(debugged.text("other"), "350");
  const std::vector<std::string> lanes = debugged->lanes("own");
  EXPECT_EQ(lanes[63], "630") << "its warp has come up to the shuffle";
  EXPECT_EQ(lanes[31], "<never written>") << "the other warp has not moved";
}

TEST_F(CudaVariables, HeapBlocksComeBackWithTime) {
  const Debugged debugged(plan_for(R"(__global__ void k(int* out) {
      int* block = (int*)malloc(8);
      block[1] = 5;
      out[0] = block[1];
      free(block);
      out[0] += 1;  // freed
    })",
                                   "1/1", "out=int[1]", kCuda));
  debugged.run_to("freed");
  EXPECT_THAT(debugged.text("block[1]"), HasSubstr("freed"));
  debugged.back(Motion::Next);
  EXPECT_EQ(debugged.text("*block@2"), "{<never written>, 5}");
}

}  // namespace
}  // namespace kernscope::core::test
