// The compiler drops the checks of local accesses that it proves apart. These random kernels have only such
// indices and guards as it can work out, and at most one statement that brings a race, which must be found.

#include <fmt/format.h>

#include <algorithm>

#include "tests/support/first_seed.hpp"
#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

constexpr int kTileWidth = 8;
constexpr int kTileItems = 80;  // The last warp is short.

struct OfId {
  const char* text;
  int (*value)(int id);
};

#define OF_ID(expression)                             \
  OfId {                                              \
    #expression, [](int id) -> int {                  \
      [[maybe_unused]] const int x = id % kTileWidth; \
      [[maybe_unused]] const int y = id / kTileWidth; \
      return (expression);                            \
    }                                                 \
  }

constexpr std::array kIndices{OF_ID(id),
                              OF_ID(y * 8 + x),
                              OF_ID(id ^ 1),
                              OF_ID(id ^ 16),
                              OF_ID(id ^ 32),
                              OF_ID(id + 1),
                              OF_ID(id + 16),
                              OF_ID(x * 10 + y),
                              OF_ID(id / 32 * 32),
                              OF_ID((id + 3) % 32 + (id & 96)),
                              OF_ID((id - 40) / 2 + 20),
                              OF_ID(((id - 64) >> 1) + 32),
                              OF_ID(id << 1),
                              OF_ID(id > 4 ? id : 4 - id),
                              OF_ID(id | 1)};
constexpr std::array kGuards{OF_ID(id >= 0), OF_ID(id < 16),     OF_ID(id == 33),      OF_ID(x == 0),
                             OF_ID(y > 7),   OF_ID(id - 31 < 0), OF_ID((id & 1) == 0), OF_ID(x < 4 && y < 2)};

/// What each work-item does, in its own order.
class Trace {
 public:
  void access(int id, int start, int size, bool writes) {
    const Touch touch{id, start, start + size, writes, warp_barriers_[id]};
    has_race |= std::ranges::any_of(epoch_, [&](const Touch& other) {
      return other.id != id && other.start < touch.end && start < other.end && (writes || other.writes) &&
             (other.id / 32 != id / 32 || other.warp_barriers == touch.warp_barriers);
    });
    epoch_.push_back(touch);
  }
  void warp_barrier(int id) { ++warp_barriers_[id]; }
  void barrier() { epoch_.clear(); }

  bool has_race = false;

 private:
  struct Touch {
    int id, start, end;
    bool writes;
    int warp_barriers;
  };

  std::vector<Touch> epoch_;
  std::array<int, kTileItems> warp_barriers_{};
};

struct Statement {
  std::string text;
  std::function<void(Trace&, int id)> run;  ///< Empty for a barrier.
};

class TileKernel {
 public:
  TileKernel(std::uint64_t seed, bool is_cuda) : seed_(seed), is_cuda_(is_cuda), trips_(1 + below(2) * 2) {
    const bool wants_race = below(2) == 0;
    for (int tries = 0; tries < 200 && (tries < 16 || wants_race != has_race()); ++tries) {
      const auto place = body_.insert(body_.begin() + below(static_cast<int>(body_.size()) + 1), statement());
      if (has_race() && (!wants_race || tries < 15)) body_.erase(place);
    }
  }

  [[nodiscard]] bool has_race() const {
    Trace trace;
    for (int trip = 0; trip < trips_; ++trip) {
      for (const Statement& statement : body_) {
        if (!statement.run) trace.barrier();
        for (int id = 0; statement.run && id < kTileItems; ++id) statement.run(trace, id);
      }
    }
    return trace.has_race;
  }

  [[nodiscard]] std::string source() const {
    std::string text = is_cuda_
                           ? "#define local\n__global__ void k(int* out, int n) { __shared__ int t[256];\n"
                             "int x = threadIdx.x, y = threadIdx.y;\n"
                           : "kernel void k(global int* out, int n) { local int t[256];\n"
                             "int x = get_local_id(0), y = get_local_id(1);\n";
    text += fmt::format("int id = y * {} + x, sum = 0; {} {{\n", kTileWidth, trips_ > 1 ? "while (n--)" : "");
    for (const Statement& statement : body_) text += statement.text + "\n";
    return text + "} out[id] = sum; }";
  }

 private:
  int below(int limit) { return static_cast<int>(split_mix(seed_, draws_++) % limit); }

  static Statement either(const OfId& guard, const Statement& yes, const Statement& no) {
    return {fmt::format("if ({}) {{ {} }} else {{ {} }}", guard.text, yes.text, no.text),
            [=](Trace& trace, int id) { (guard.value(id) != 0 ? yes : no).run(trace, id); }};
  }

  static Statement both(const Statement& first, const Statement& second) {
    return {first.text + " " + second.text, [=](Trace& trace, int id) {
              first.run(trace, id);
              second.run(trace, id);
            }};
  }

  Statement access() {
    const OfId index = kIndices[below(2) == 0 ? below(4) : below(kIndices.size())];
    const int size = below(8) == 0 ? 1 : 4;
    const bool writes = below(2) == 0;
    const std::string element = fmt::format("((local {}*)t)[{}]", size == 1 ? "char" : "int", index.text);
    return {writes ? element + " = id;" : "sum += " + element + ";",
            [=](Trace& trace, int id) { trace.access(id, index.value(id) * size, size, writes); }};
  }

  Statement statement() {
    const Statement nothing{"", [](Trace&, int) {}};
    Statement meet{is_cuda_ ? "__syncwarp();" : "sub_group_barrier(CLK_LOCAL_MEM_FENCE);",
                   std::mem_fn(&Trace::warp_barrier)};
    const OfId guard = kGuards[below(kGuards.size())];
    const Statement one = access();
    const Statement other = access();
    switch (below(16)) {
      case 0: return {is_cuda_ ? "__syncthreads();" : "barrier(CLK_LOCAL_MEM_FENCE);", nullptr};
      case 1:
        return {is_cuda_ ? "__syncwarp(1u << id % 32);" : "sub_group_barrier(CLK_GLOBAL_MEM_FENCE);",
                nothing.run};
      case 2:
      case 3: return is_cuda_ ? either(guard, both(meet, one), both(other, meet)) : meet;
      case 4:
      case 5:
      case 6:
      case 7: return meet;
      case 8: return either(guard, one, other);
      case 9: return either(guard, nothing, one);
      default: return below(2) == 0 ? either(guard, one, nothing) : one;
    }
  }

  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
  bool is_cuda_;
  int trips_;
  std::vector<Statement> body_;
};

class LocalProof : public testing::TestWithParam<bool> {};

TEST_P(LocalProof, NeverHidesARace) {
  const bool is_cuda = GetParam();
  if (is_cuda) SKIP_WITHOUT_NVRTC();
  constexpr int kKernels = 60;
  int racy = 0;
  for (int index = 0; index < kKernels; ++index) {
    const TileKernel kernel(first_seed() + index, is_cuda);
    const KernelRun run = run_kernel(kernel.source(), "8,10/8,10", "out=int[80] n=3",
                                     {.options = is_cuda ? "" : "-cl-std=CL3.0",
                                      .backend_options = {.checks = {.uninit = false}},
                                      .file_name = is_cuda ? "kernel.cu" : "kernel.cl"});
    EXPECT_THAT(run.findings(), Each(HasSubstr("data-race")));
    ASSERT_EQ(!run.findings().empty(), kernel.has_race()) << kernel.source() << "\n" << run.text();
    racy += kernel.has_race() ? 1 : 0;
  }
  EXPECT_THAT(racy, AllOf(testing::Gt(0), testing::Lt(kKernels)));
}

INSTANTIATE_TEST_SUITE_P(Random, LocalProof, testing::Bool());

TEST(WarpBarrierProof, FollowsLanesThatMeetFromDifferentLines) {
  SKIP_WITHOUT_NVRTC();
  for (const auto& [body, races] : {
           std::pair("if (id & 1) { __syncwarp(); t[id] = id; } else { __syncwarp(); v = t[id ^ 1]; }", true),
           std::pair("if (id & 1) { t[id] = id; __syncwarp(); } else { __syncwarp(); v = t[id ^ 1]; }",
                     false),
           std::pair("if (id & 1) { __syncwarp(all); t[id] = id; __syncwarp(); }"
                     "else { __syncwarp(); v = t[id ^ 1]; __syncwarp(all); }",
                     true),
           std::pair("while (n--) { t[id] = id; __syncwarp(); v += t[id ^ 1]; }", true),
           std::pair("while (n--) { t[id] = id; __syncwarp(); v += t[id ^ 1]; __syncwarp(); }", false),
       }) {
    const KernelRun run =
        run_kernel(fmt::format("__global__ void k(int* out, int n, unsigned all) {{ __shared__ int t[64];"
                               "int id = threadIdx.x, v = 0; {} out[id] = v; }}",
                               body),
                   "64/64", "out=int[64] n=2 all=4294967295",
                   {.backend_options = {.checks = {.uninit = false}}, .file_name = "kernel.cu"});
    EXPECT_EQ(run.findings(), std::vector<std::string>(races ? 1 : 0, "data-race at 1")) << body;
  }
}

}  // namespace
}  // namespace kernscope::core::test
