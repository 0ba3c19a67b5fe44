#include <fmt/format.h>

#include <random>

#include "tests/support/first_seed.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

constexpr unsigned kItems = 3840;

std::string kernel_with(const std::string& body) {
  return "kernel void k(global uint* out) {\n"
         "uint id = get_global_id(0) + get_global_size(0) * get_global_id(1), size = get_local_size(0) * "
         "get_local_size(1), own = get_local_id(0) + get_local_size(0) * get_local_id(1);\n" +
         body + "\n}";
}

/// A launch for each size, with a buffer of its own: `out0`, `out1` and so on.
std::string launches_of(const std::vector<Size3>& sizes) {
  std::string text;
  for (std::size_t index = 0; const Size3& size : sizes) {
    text += fmt::format(R"(
      [buffers.out{0}]
      type = "uint"
      shape = {1}
      fill = 0
      [[launch]]
      kernel = "k"
      global = [{2}, {4}]
      local = [{3}, {4}]
      args = ["out{0}"])",
                        index++, kItems, kItems / size[1], size[0], size[1]);
  }
  return text;
}

class LocalSizes : public testing::Test {
 protected:
  /// A process of its own, which finds what those before it have compiled.
  ProcessResult run(const std::string& body, const std::vector<Size3>& sizes,
                    const std::string& lanes = "1") {
    return kernscope(
        {"run", write_launch(scratch, "k", kernel_with(body), launches_of(sizes)), "--lanes", lanes},
        {{"KERNSCOPE_CACHE_DIR=" + cache, "KERNSCOPE_PASSES=time"}});
  }

  Scratch scratch;
  std::string cache = scratch.path("cache");
};

constexpr const char* kSum = R"(
    local uint part[256];
    part[own] = id;
    uint kept[3] = {id, 2 * id, size};
    for (uint step = 1; step < size; step *= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (own % (2 * step) == 0 && own + step < size) part[own] += part[own + step];
      kept[step % 3] += step;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = part[0] + kept[own % 3];)";

TEST_F(LocalSizes, ShareThePassesAndQuickCode) {
  const auto compiles = testing::AnyOf(HasSubstr("guard_accesses"), HasSubstr("emit_quick_code"));
  for (const char* body : {"out[id] = size;", kSum}) {
    EXPECT_THAT(run(body, {{64, 1}}, "auto").err, compiles);
    for (const Size3& size : {Size3{128, 1}, Size3{32, 1}}) {
      const ProcessResult again = run(body, {size}, "auto");
      EXPECT_EQ(again.status, 0) << again.out;
      EXPECT_THAT(again.err, Not(compiles));
    }
  }
  // Without barriers, the number of lanes does not matter either.
  EXPECT_THAT(run("out[id] = size;", {{1, 1}, {5, 1}, {60, 1}}, "auto").err, Not(compiles));
  EXPECT_THAT(run("out[id] = size;", {{8, 8}}, "auto").err, compiles);
  EXPECT_THAT(run("out[id] = size;", {{16, 16}, {5, 3}}, "auto").err, Not(compiles));
}

TEST_F(LocalSizes, ShareVectorCodeWhereAConstantSizeGainsNothing) {
  const std::string body = "out[id] = size;";
  EXPECT_THAT(run(body, {{64, 1}}, "8").err, HasSubstr("widen_function"));
  EXPECT_THAT(run(body, {{8, 1}, {240, 1}}, "8").err, Not(HasSubstr("widen_function")));
}

TEST_F(LocalSizes, ShareWithinAProcessThatHasNoCache) {
  cache = "";
  const std::string passes = run(kSum, {{64, 1}, {128, 1}, {32, 1}}).err;
  ASSERT_THAT(passes, HasSubstr("guard_accesses"));
  EXPECT_EQ(passes.find("guard_accesses"), passes.rfind("guard_accesses"));
}

TEST_F(LocalSizes, DoNotShareAProofThatNothingRaces) {
  for (const char* body :
       {"local uint tile[64]; tile[own % 64] = id;", "local uint tile[256]; tile[own * 64 / size] = id;",
        "local uint tile[64]; if (own == 0 || size > 64) tile[0] = id;",
        "out[get_group_id(0) * 64 + get_local_id(0)] = id;"}) {
    SCOPED_TRACE(body);
    EXPECT_THAT(run(body, {{64, 1}, {128, 1}}).out, HasSubstr("[data-race]"));
    EXPECT_EQ(run(body, {{64, 1}}).status, 0);
    EXPECT_THAT(run(body, {{128, 1}}).out, HasSubstr("[data-race]"));
  }
}

TEST_F(LocalSizes, DoNotShareABoundsCheckThatOneHasDecided) {
  const std::string body = "uint mine[64] = {1}; out[id] = mine[own];";
  EXPECT_EQ(run(body, {{64, 1}}, "8").status, 0);
  EXPECT_THAT(run(body, {{80, 1}}, "8").out, HasSubstr("[out-of-bounds]"));
}

TEST_F(LocalSizes, AreTheSameValueInAllWorkItems) {
  const auto status_of = [&](const std::string& value) {
    return run("out[0] = " + value + ";", {{64, 1}}).status;
  };
  EXPECT_EQ(status_of("get_local_size(0)"), status_of("64"));
  EXPECT_EQ(status_of("id"), 1);
}

std::vector<std::uint32_t> expected_sums(const Size3& size) {
  const std::uint32_t width = kItems / size[1];
  const std::uint32_t items = size[0] * size[1];
  std::vector<std::uint32_t> sums(kItems);
  for (std::uint32_t id = 0; id < kItems; ++id) {
    const std::uint32_t first = id % width / size[0] * size[0];
    std::array kept{id, 2 * id, items};
    for (std::uint32_t step = 1; step < items; step *= 2) kept.at(step % 3) += step;
    sums[id] = kept.at((id % size[0] + size[0] * (id / width)) % 3);
    for (std::uint32_t own = 0; own < items; ++own) sums[id] += first + own % size[0] + own / size[0] * width;
  }
  return sums;
}

TEST(LocalSizesInAnyOrder, GiveTheRightResults) {
  std::vector<Size3> sizes{{1, 1},  {3, 1},  {4, 2},  {5, 3},  {8, 8},  {10, 1},  {16, 1},
                           {16, 4}, {20, 2}, {24, 1}, {60, 1}, {64, 1}, {128, 2}, {240, 1}};
  std::mt19937 random(first_seed());
  for (const unsigned lanes : {0, 16}) {
    std::ranges::shuffle(sizes, random);
    const RunSettings settings{.backend_options = {.lanes = lanes}};
    const KernelRun sums = run_file(kernel_with(kSum), launches_of(sizes), settings);
    const KernelRun plain =
        run_file(kernel_with("out[id] = size * 1000 + own;"), launches_of(sizes), settings);
    EXPECT_TRUE(as_marked(sums));
    EXPECT_TRUE(as_marked(plain));
    for (std::size_t index = 0; const Size3& size : sizes) {
      SCOPED_TRACE(fmt::format("{} by {}", size[0], size[1]));
      const std::string buffer = fmt::format("out{}", index++);
      EXPECT_EQ(sums.values<std::uint32_t>(buffer), expected_sums(size));
      EXPECT_EQ(plain.values<std::uint32_t>(buffer).back(), size[0] * size[1] * 1001 - 1);
    }
  }
}

}  // namespace
}  // namespace kernscope::core::test
