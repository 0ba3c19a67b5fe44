// In 32 lanes a warp's collectives are vector operations. The runtime, which completes them for scalar code,
// says what they must give.

#include <fmt/format.h>

#include <random>

#include "tests/emulator/compiler/frontend/ptx/builds.hpp"
#include "tests/emulator/compiler/simd/same_in_lanes.hpp"
#include "tests/support/first_seed.hpp"

namespace kernscope::core::test {
namespace {

LaunchPlan warp_plan(const std::string& body) {
  return plan_for(R"(__global__ void k(int* out, const int* in, int* unset) {
    __shared__ int tile[96];
    const int id = blockIdx.x * 96 + threadIdx.x, lane = threadIdx.x % 32;
    int a = in[id], b = id;
)" + body + "\nout[id] += a ^ b;\n}",
                  "192/96", "out=int[192]:fill=0 in=int[192]:random unset=int[192]", kCuda);
}

class WarpWriter {
 public:
  explicit WarpWriter(std::uint64_t seed) : random_(seed) {}

  std::string statements(int count, int depth) {
    std::string text;
    for (int i = 0; i < count; ++i) text += statement(depth) + "\n";
    return text;
  }

 private:
  std::string one_of(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string collective(const std::string& mask) {
    const std::string value = one_of({"a", "b", "a + b", "lane"});
    const std::string width = one_of({"32", "32", "16", "4"});
    return one_of(
        {fmt::format("__shfl_sync({}, {}, {}, {})", mask, value, one_of({"3", "b", "31 - lane"}), width),
         fmt::format("__shfl_xor_sync({}, {}, {}, {})", mask, value, 1 + random_() % 31, width),
         fmt::format("__shfl_up_sync({}, {}, {}, {})", mask, value, random_() % 20, width),
         fmt::format("__shfl_down_sync({}, {}, in[1] & 15, {})", mask, value, width),
         fmt::format("__ballot_sync({}, {} & 4)", mask, value),
         fmt::format("__{}_sync({}, {} > 2)", one_of({"any", "all"}), mask, value),
         fmt::format("__reduce_{}_sync({}, {} - 40)", one_of({"add", "min", "max"}), mask, value),
         fmt::format("__reduce_{}_sync({}, {} - 40u)", one_of({"min", "max", "and", "or", "xor"}), mask,
                     value),
         fmt::format("__match_any_sync({}, {} & 3)", mask, value), "__activemask()"});
  }

  std::string statement(int depth) {
    const std::string target = one_of({"a", "b"});
    switch (random_() % (depth > 0 ? 10 : 7)) {
      case 0:
        return fmt::format("if (lane < 16) {} += {};", target,
                           one_of({"__shfl_xor_sync(0xffff, a, 5)", "__ballot_sync(0xffff, b & 1)"}));
      case 1:
        return fmt::format("tile[threadIdx.x] = a; __syncwarp(); b += tile[threadIdx.x ^ {}]; __syncwarp();",
                           random_() % 32);
      case 2: return fmt::format("if (a & 1) b = 3 * b + {};", random_() % 9);
      case 7:
        return fmt::format("for (int i = 0; i < {}; ++i) {{\n{}}}",
                           one_of({"3", "threadIdx.x / 32", "(in[0] & 3)"}), statements(2, depth - 1));
      case 8:
        return fmt::format("if (threadIdx.x / 32 != {}) {{\n{}}}", random_() % 3, statements(2, depth - 1));
      case 9:
        if (depth == 2)
          return "tile[threadIdx.x] = b; __syncthreads(); a += tile[95 - threadIdx.x]; __syncthreads();";
        [[fallthrough]];
      default: return fmt::format("{} += {};", target, collective("~0u"));
    }
  }

  std::mt19937_64 random_;
};

class RandomWarps : public testing::TestWithParam<int> {};

TEST_P(RandomWarps, AgreeWithScalarCode) {
  SKIP_WITHOUT_NVRTC();
  const std::uint64_t seed = GetParam() + first_seed();
  const std::string body = WarpWriter(seed).statements(7, 2);
  SCOPED_TRACE(body);
  const KernelRun run =
      expect_same_as_scalar(warp_plan(body), {32}, seed % 3 == 0 ? kMemoryChecks : Checks{});
  EXPECT_EQ(run.text(), "");
  EXPECT_THAT(lanes_of_regions(run), Contains(32));
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomWarps, testing::Range(0, 12));

TEST(WholeWarps, FindWhatScalarCodeFinds) {
  SKIP_WITHOUT_NVRTC();
  for (const auto& [body, kind] : std::map<std::string, std::string>{
           {"a = __shfl_xor_sync(~0u, lane == 7 ? unset[id] : a, 1);", "uninit"},
           {"a = __ballot_sync(~0u, id == 70 ? unset[id] : a);", "uninit"},
           {"a = __reduce_add_sync(~0u, id == 99 ? unset[id] : a);", "uninit"},
           {"a = __shfl_sync(0x7fffffff, a, 1);", "collective-misuse"},
           {"a = __shfl_xor_sync(~0u, a, 1); tile[threadIdx.x] = a; b = tile[threadIdx.x ^ 1];", "data-race"},
           {"tile[threadIdx.x] = a; __syncwarp(); b = tile[(threadIdx.x + 1) % 96];", "data-race"},
           {"b = in[__shfl_down_sync(~0u, id + 5, 3)];", "out-of-bounds"}}) {
    SCOPED_TRACE(body);
    EXPECT_THAT(expect_same_as_scalar(warp_plan(body), {32}).findings(), Contains(HasSubstr(kind)));
  }
}

TEST(WholeWarps, StayInStepWhereTheirOrderCouldShow) {
  SKIP_WITHOUT_NVRTC();
  const std::string uneven = "for (int i = threadIdx.x / 32; i < 3; ++i) a += __shfl_xor_sync(~0u, a, 1);";
  for (const char* end : {"if (lane == 0) b = atomicAdd(unset, 0 * atomicExch(out + 1, id));",
                          "if (lane == 0) b = atomicAdd(out + 1, 1) + 1000 * id;",
                          R"(if (lane == 0) printf("%d ", id);)", "if (threadIdx.x == 70) __trap();"}) {
    SCOPED_TRACE(end);
    expect_same_as_scalar(warp_plan(uneven + end), {32}, kMemoryChecks);
  }
}

TEST(WholeWarps, AreChosenForAKernelThatShufflesMuch) {
  SKIP_WITHOUT_NVRTC();
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "the processor lacks AVX2";
  const LaunchPlan plan = plan_for(R"(__global__ void k(int* out) {
      int sum = threadIdx.x;
      for (int reach = 16; reach != 0; reach /= 2) sum += __shfl_xor_sync(~0u, sum, reach);
      out[blockIdx.x * 64 + threadIdx.x] = sum;
    })",
                                   "4194304/64", "out=int[4194304]", kCuda);
  const KernelRun run = run_in_lanes(plan, 0);
  EXPECT_EQ(lanes_of_regions(run).front(), 32U);
  const std::vector<int> sums = run.values<int>("out");
  EXPECT_EQ(std::ranges::count(sums, 496), 2097152);
  EXPECT_EQ(std::ranges::count(sums, 1520), 2097152);
}

}  // namespace
}  // namespace kernscope::core::test
