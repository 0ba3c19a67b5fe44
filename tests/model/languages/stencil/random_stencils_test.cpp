#include <random>

#include "model/languages/translate.hpp"
#include "model/launch_file/launch_file.hpp"
#include "tests/model/languages/stencil/stencil_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

/// Uses only operations that every device rounds alike.
class RandomStencil {
 public:
  explicit RandomStencil(unsigned seed)
      : random_(seed), rank_(1 + seed % 3), type_(pick({"float", "float", "double"})) {
    Shape shape(rank_);
    for (std::uint64_t& extent : shape) extent = between(1, std::array{600, 40, 12}.at(rank_ - 1));
    text = fmt::format("rank = {}\ntype = '{}'\ninputs = ['u', 'v']\ntables.t.values = [0.5, -2, 3.25]\n",
                       rank_, type_);
    if (between(0, 4) == 0) text += fmt::format("local_size = {}\n", per_axis(1, 5));
    for (int stages = between(1, 3); stages > 0; --stages) add_stage();
    for (const char* name : {"u", "v", "out"}) {
      launch_file +=
          fmt::format("[buffers.{}]\ntype = '{}'\nshape = [{}]\n", name, type_, fmt::join(shape, ", "));
      if (*name != 'o')
        launch_file += fmt::format("random = {{ seed = {}, low = -2, high = 2 }}\n", between(1, 999));
    }
    launch_file += "[[launch]]\nargs = ['u', 'v', 'out']\n";
  }

  std::string text;
  std::string launch_file;

 private:
  int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  template <class Make>
  std::string list_of(int count, const Make& make) {
    std::string list;
    for (int i = 0; i < count; ++i) list += make() + ", ";
    return '[' + list + ']';
  }

  std::string per_axis(int least, int most) {
    return list_of(rank_, [&] { return std::to_string(between(least, most)); });
  }

  std::string matrix(int depth, int side) {
    return depth == 0 ? pick({"0", "1", "-0.5", "0.3"})
                      : list_of(side, [&] { return matrix(depth - 1, side); });
  }

  std::string neighbourhood() {
    const int form = between(0, 3);
    if (form == 0) return "offsets = " + list_of(between(1, 5), [&] { return per_axis(-9, 9); });
    const std::string choice = pick({"true", "false"});
    if (form == 1) return fmt::format("matrix = {}, flip = {}", matrix(rank_, between(2, 4)), choice);
    return fmt::format("{} = {}, centre = {}", form == 2 ? "moore" : "von_neumann", between(1, 6 - rank_),
                       choice);
  }

  std::string expression(bool has_neighbour) {
    const std::string a = pick(grids_) + (has_neighbour ? pick({"[n]", "[n]", "[p]"}) : "[p]");
    const std::string b = pick(grids_) + "[p]";
    const std::string c = has_neighbour ? pick({"w", "dist", "manhattan", "o0"}) : "0.7";
    return pick({a, fmt::format("{} * {}", c, a), fmt::format("{} - ({} - {}) * {}", a, b, c, a),
                 fmt::format("t[min(abs(int({})), 2)] * 0.1 + {}", a, b)});
  }

  void add_stage() {
    const std::string name = fmt::format("s{}", grids_.size());
    text += fmt::format("[[stage]]\nname = '{}'\npad_value = 1.5\nboundary = '{}'\n", name,
                        pick({"clamp", "zero", "copy", "wrap", "pad"}));
    text += fmt::format("init = '{}'\n", expression(false));
    if (between(0, 3) == 0) text += fmt::format("stride = {}\n", per_axis(1, 3));
    const int terms = between(1, 2);
    for (int term = 0; term < terms; ++term)
      text += fmt::format("neighbourhoods.n{} = {{ {} }}\n", term, neighbourhood());
    for (int term = 0; term < terms; ++term)
      text += fmt::format("[[stage.term]]\nover = 'n{}'\nexpr = '{}'\n", term, expression(true));
    grids_.push_back(name);
  }

  std::mt19937 random_;
  int rank_;
  std::string type_;
  std::vector<std::string> grids_{"u", "v"};
};

class RandomStencils : public testing::TestWithParam<unsigned> {
 protected:
  void SetUp() override {
    const RandomStencil stencil(GetParam());
    text_ = stencil.text + stencil.launch_file;
    scratch_.write("random.stencil", stencil.text);
    plan_ =
        read_launch_file(scratch_.write("random.toml", "source = 'random.stencil'\n" + stencil.launch_file));
    expected_ = run_plan(plan_, {.backend = "reference"});
  }

  void expect_same(const LaunchPlan& plan, const std::string& backend) const {
    const KernelRun run = run_plan(plan, {.backend = backend});
    EXPECT_EQ(run.text() + expected_.text(), "") << text_;
    EXPECT_TRUE(run.buffers.at("out").data == expected_.buffers.at("out").data) << text_;
  }

  [[nodiscard]] const LaunchPlan& plan() const { return plan_; }

 private:
  Scratch scratch_;
  std::string text_;
  LaunchPlan plan_;
  KernelRun expected_;
};

TEST_P(RandomStencils, GiveTheReferencesBitsInTheEmulator) {
  expect_same(plan(), "emulator");
  DeviceLimits small;
  small.max_group_size = 128;
  small.local_bytes = 128 << (GetParam() % 5);
  expect_same(fitted_to(plan(), small).value(), "emulator");
}

TEST_P(RandomStencils, GiveTheReferencesBitsOnADevice) {
  SKIP_WITHOUT_OPENCL();
  expect_same(plan(), "opencl");
}

INSTANTIATE_TEST_SUITE_P(Seeded, RandomStencils, testing::Range(0U, 24U));

}  // namespace
}  // namespace kernscope::core::test
