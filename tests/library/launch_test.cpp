#include <cfenv>
#include <cmath>

#include "tests/library/backends.hpp"

namespace kernscope::test {
namespace {

ON_EACH_BACKEND(Launches);

TEST_P(Launches, TakePositionalAndNamedArgumentsOverDefaults) {
  const auto x = counting(4);
  const Kernel add = backend().build(add_step()).global(4).with(x);
  add();
  add(x, 10.0);
  add.global(2)(arg("step", 100));
  add.grid(1).local(1)(arg("step", std::uint64_t{1000}), arg("x", x));
  add();
  EXPECT_THAT(x.get(), ElementsAre(1112, 113, 14, 15));
}

TEST_P(Launches, WriteThroughViewsThatStartAnywhere) {
  const auto x = counting({3, 3});
  const KernelFunction scale{
      .name = "scale",
      .parameters = {Parameter::global("to", "int"), Parameter::global("from", "int").read_only()},
      .body = "to[gid0] = 10 * from[gid0];",
      .global = {3}};
  scale(x[1], x[2]);
  scale(x[0], x[1]);
  scale(x[2], x[2]);
  EXPECT_THAT(x.get(), ElementsAre(600, 700, 800, 60, 70, 80, 60, 70, 80));
}

TEST(Names, MayBeThoseOfBuiltInFunctions) {
  SKIP_WITHOUT("opencl");
  for (const Backend& backend : {Backend("emulator"), Backend("opencl")}) {
    const auto x = zeros<int>(1, backend);
    backend
        .build_text(
            "kernel void mix(global int* dot, int length, int _cl_own) { *dot = length + _cl_own; }")["mix"]
        .global(1)(arg("dot", x), arg("length", 3), arg("_cl_own", 4));
    EXPECT_THAT(x.get(), ElementsAre(7));
  }
}

TEST_P(Launches, PassStructsVectorsAndNull) {
  struct Pair {
    int whole;
    float part;
  };
  const auto out = zeros<float>(1, backend());
  const Kernel kernel =
      backend().build(KernelFunction{.name = "k",
                                     .parameters = {{"out", out},
                                                    Parameter::scalar("p", "pair_t"),
                                                    Parameter::scalar("v", "float3"),
                                                    Parameter::global("extra", "pair_t")},
                                     .body = "*out += p.whole + p.part + v.z + (extra ? extra[1].whole : 0);",
                                     .global = {1},
                                     .typedefs = {{"pair_t", "struct { int whole; float part; }"}}});
  kernel(out, Pair{1, 0.5F}, std::array{0, 0, 10}, nullptr);
  kernel(out, Pair{}, 100, to_device(std::vector<Pair>{{}, {1000, 0}}, backend()));
  EXPECT_THAT(out.get(), ElementsAre(1111.5F));
  EXPECT_REFUSED(ArgumentTypeError, kernel(out, Pair{}, 0, out), "cannot take an array of float");
}

class Ptx : public OnEachBackend {};
INSTANTIATE_TEST_SUITE_P(On, Ptx, testing::Values("emulator", "cuda"),
                         [](const auto& which) { return std::string(which.param); });

constexpr const char* kOldPtx = ".version 1.4\n.target sm_13\n";

TEST_P(Ptx, AnEmptyKernelRuns) {
  const Kernel kernel =
      backend().build_text(std::string(kOldPtx) + ".entry _main { ret; }", "k.ptx")["_main"];
  EXPECT_THAT(kernel.threads(), RunsClean());
  EXPECT_REFUSED(ArgumentCountError, kernel.threads()(1), "takes 0 arguments");
}

TEST_P(Ptx, ParametersAreConvertedAndAligned) {
  const Kernel kernel = backend().build_text(std::string(kOldPtx) + R"(
.entry _main(.param .f32 a, .param .u64 address, .param .s64 c, .param .f32 b) {
  .reg .u64 p; .reg .f32 x, y; .reg .s64 n;
  ld.param.u64 p, [address]; ld.param.f32 x, [a]; ld.param.f32 y, [b]; ld.param.s64 n, [c];
  add.f32 x, x, y; cvt.rn.f32.s64 y, n; add.f32 x, x, y;
  st.global.f32 [p], x;
  ret;
})",
                                             "k.ptx")["_main"];
  const auto x = to_device(std::vector{5.0F}, backend());
  kernel.threads()(1.0, x, 0, 2);
  EXPECT_THAT(x.get(), ElementsAre(3));
  kernel.threads()(1.0, x, -7, 2);
  EXPECT_THAT(x.get(), ElementsAre(-4));
}

TEST_P(Ptx, FiveOrTwoNumbersGiveTheGeometry) {
  const auto count = zeros<unsigned>(1, backend());
  const Kernel kernel = backend().build_text(std::string(kOldPtx) + R"(
.entry _main(.param .u64 address) {
  .reg .u64 p; .reg .u32 old;
  ld.param.u64 p, [address]; atom.global.add.u32 old, [p], 1;
  ret;
})",
                                             "k.ptx")["_main"];
  kernel.threads({2, 3, 4, 5, 6})(count);
  kernel.threads({10, 100})(count);
  EXPECT_THAT(count.get(), ElementsAre(720 + 1000));
}

TEST_P(Ptx, CudaTemplatesSharedMemoryAndVariables) {
  SKIP_WITHOUT("emulated_cuda");
  const Program program = backend().build_text(R"(__device__ int bias[2] = {0, 7};
template <int N> __global__ void k(int* x) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = N * threadIdx.x + bias[0];
  __syncthreads();
  x[threadIdx.x] = tile[1 - threadIdx.x];
})",
                                               "k.cu", {.templates = {"k<3>"}});
  const auto bias = program.variable<int>("bias", 2);
  EXPECT_THAT(bias.get(), ElementsAre(0, 7));
  bias[0].set({100});
  const auto x = empty<int>(2, backend());
  program["k<3>"].threads({2, 1}).shared(8)(x);
  EXPECT_THAT(x.get(), ElementsAre(103, 100));
  EXPECT_REFUSED(InputError, program.variable<int>("bias", 3), "8 bytes");
}

TEST(Launch, SuggestsALocalSizeWithinItsBudget) {
  const Kernel add = Backend("emulator").build(add_step());
  EXPECT_EQ(add.global({10000, 128}).suggest_local(64), (Shape{1, 64}));
  EXPECT_EQ(add.global({13, 13}).suggest_local(64), (Shape{1, 13}));
  EXPECT_EQ(add.global(10000).suggest_local(64), Shape{50});
  EXPECT_EQ(add.global({64, 8, 4}).suggest_local(64), (Shape{2, 8, 4}));
}

TEST(Launch, AFindingNamesTheParameterAndTheViewsOwnBounds) {
  for (const char* name : {"emulator", "emulated_cuda"}) {
    std::optional<Backend> emulator;
    if (const std::string problem = open_for_test(name, {}, emulator); !problem.empty())
      GTEST_SKIP() << problem;
    const auto x = zeros<int>({3, 4}, *emulator);
    const std::vector<Finding> findings = emulator->build(add_step()).global(5)(x[1]).findings();
    ASSERT_THAT(findings, Not(IsEmpty()));
    EXPECT_EQ(findings[0].kind, "out-of-bounds");
    EXPECT_EQ(findings[0].work_item.value()[0], 4);
    EXPECT_THAT(findings[0].text,
                AllOf(HasSubstr("x[4], which has 4 ints"), HasSubstr("|   x[gid0] += step;")));
    EXPECT_THAT(x.get(), ElementsAre(0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0));
  }
}

TEST(Launch, ViewsThatOverlapCanRace) {
  const Backend emulator("emulator");
  const auto x = zeros<int>(5, emulator);
  const Program program = emulator.build_text(
      "kernel void k(global int* a, global int* b) { a[get_global_id(0)] = b[get_global_id(0)] + 1; }");
  EXPECT_EQ(program["k"].global(4)(x.slice({{1}}), x.slice({{0, 4}})).findings().at(0).kind, "data-race");
}

TEST(Launch, HonoursSuppressionCommentsInText) {
  const Backend emulator("emulator");
  const Program program = emulator.build_text(
      "kernel void k(global int* x) {\n  x[1] = 1; // kernscope: ignore out-of-bounds\n}");
  EXPECT_THAT(program["k"].global(1)(zeros<int>(1, emulator)).findings(), IsEmpty());
}

TEST(Launch, IgnoresTheCallersRoundingMode) {
  const Backend emulator("emulator");
  const auto x = to_device(std::vector{1.0F, 1e-9F}, emulator);
  const Kernel kernel =
      emulator.build_text("kernel void k(global float* x) { x[0] += x[1]; }")["k"].global(1);
  std::fesetround(FE_UPWARD);
  kernel(x).wait();
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(x.get()[0], 1);
}

TEST(Program, IsBuiltAgainWhenAnIncludedFileChanges) {
  Scratch scratch;
  const Backend emulator("emulator");
  const std::string file =
      scratch.write("k.cl", "#include \"n.h\"\nkernel void k(global int* x) { *x = N * M; }");
  const auto x = zeros<int>(1, emulator);
  for (const int n : {2, 3}) {
    scratch.write("n.h", "#define N " + std::to_string(n));
    for (const int m : {1, 10}) {
      emulator.build_file(file, {"-D M=" + std::to_string(m)})["k"].global(1)(x);
      EXPECT_THAT(x.get(), ElementsAre(n * m));
    }
  }
}

TEST(SavedLaunch, CanBeRunAndDebuggedOnTheCommandLine) {
  Scratch scratch;
  scratch.write("my headers/n.h", "#define N 1");
  const Backend emulator("emulator");
  const Program program = emulator.build_text(R"(#include "n.h"
kernel void k(global float* out, global const float2* in, float a, float b, ulong big, local int* tile) {
  size_t i = get_global_id(0);
  out[i] = a * in[i].y + N + (isinf(b) && big > LONG_MAX);
})",
                                              "k.cl", {"-I '" + scratch.path("my headers") + "'"});
  const auto in = to_device(std::vector<std::complex<float>>{{1, 2}, {3, 4}, {5, 6}}, emulator);
  const std::string file = scratch.path("saved/case.toml");
  program["k"]
      .global(2)
      .with(empty<float>(2, emulator), in.slice({{1}}), 0.1F, INFINITY, UINT64_MAX, local<int>(2))
      .save_launch(file);
  const ProcessResult result =
      kernscope({"debug", file}, {.input = "break 4 workitem 1\nrun\nnext\nprint out[1]\n"});
  EXPECT_THAT(result.out, HasSubstr("out[1] = 2.6")) << result.err;
  EXPECT_REFUSED(InputError,
                 emulator.build(add_step()).global(1).with(nullptr).save_launch(scratch.path("k.cl")),
                 "ends in .toml");
}

TEST(SavedLaunch, KeepsWhatWasNeverWritten) {
  const Scratch scratch;
  const Backend emulator("emulator");
  const Kernel twice =
      emulator.build_text("kernel void k(global int* x) { x[get_global_id(0)] *= 2; }", "k.cl")["k"];
  const auto x = empty<int>(4, emulator);
  x.slice({{0, 3}}).set(std::vector<int>{1, 2, 3});
  twice.global(2).with(x.slice({{1}})).save_launch(scratch.path("within.toml"));
  twice.global(3).with(x.slice({{1}})).save_launch(scratch.path("beyond.toml"));
  EXPECT_EQ(kernscope({"run", scratch.path("within.toml")}).status, 0);
  EXPECT_THAT(kernscope({"run", scratch.path("beyond.toml")}).out, HasSubstr("it comes from x[2]"));
}

TEST(DefaultBackend, ComesFromTheEnvironmentOrACall) {
  ::setenv("KERNSCOPE_BACKEND", "nonesuch", 1);
  EXPECT_REFUSED(InputError, Backend(), "KERNSCOPE_BACKEND: unknown back end 'nonesuch'");
  ::unsetenv("KERNSCOPE_BACKEND");
  const auto x = zeros<int>(1);
  EXPECT_EQ(x.backend().name(), "emulator");
  EXPECT_TRUE(x.backend() == Backend());
  set_default_backend("emulator", {.language = Language::Cuda});
  EXPECT_EQ(Backend().language(), Language::Cuda);
  EXPECT_EQ(x.backend().language(), Language::OpenCL);
  set_default_backend("emulator");
  for (const Device& device : devices()) EXPECT_EQ(Backend(device.name).name(), device.name);
}

}  // namespace
}  // namespace kernscope::test
