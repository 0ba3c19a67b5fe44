#include <fstream>

#include "tests/library/backends.hpp"

namespace kernscope::test {
namespace {

using P = Parameter;

ON_EACH_BACKEND(Composing);

TEST_P(Composing, FunctionsDefinesTypedefsAndSubstitutions) {
  const Function twice{.name = "twice",
                       .parameters = {P::scalar("v", "data_t")},
                       .body = "return ${factor} * v;",
                       .returns = "data_t",
                       .substitutions = {{"factor", 2}}};
  const Function bump{.name = "bump",
                      .parameters = {P::private_pointer("v", "data_t")},
                      .body = "*v = twice(*v) + BIAS;",
                      .defines = {{"BIAS", -0.5F}},
                      .helpers = {twice}};
  const KernelFunction first{.name = "first",
                             .parameters = {P::global("x", "data_t")},
                             .body = "data_t v = convert_data_t(gid0); bump(&v); x[gid0] = twice(v);",
                             .global = {3},
                             .helpers = {bump, twice}};
  const KernelFunction second{.name = "second", .parameters = {P::global("x", "data_t")}, .body = "*x = PI;"};
  const Program program =
      backend().build(Module{.kernels = {first, second}, .typedefs = {{"data_t", "float"}}});
  const auto x = empty<float>(4, backend());
  program["first"](x);
  program["second"].global(1)(x.slice({{3}}));
  EXPECT_THAT(x.get(), ElementsAre(-1, 3, 7, 3.14159265F));
  EXPECT_THAT(program.kernel_names(), testing::UnorderedElementsAre("first", "second"));
  EXPECT_REFUSED(ArgumentTypeError, program["first"](counting(3)), "cannot take an array of int");
}

TEST_P(Composing, ThePreambleNamesTheIds) {
  const auto out = zeros<std::int64_t>(15, backend());
  const KernelFunction ids{.name = "ids",
                           .parameters = {{"out", out}},
                           .body = R"(if (gid0 != 5 || gid1 != 3 || gid2 != 1) return;
    long all[] = {(long)gid0, (long)gid1, (long)gid2, (long)gs0, (long)gs1, (long)gs2, (long)lid0, (long)lid1,
                  (long)lid2, (long)ls0, (long)ls1, (long)ls2, (long)wid0, (long)wid1, (long)wid2};
    for (int i = 0; i < 15; ++i) out[i] = all[i];)",
                           .global = {6, 4, 2},
                           .local = {3, 2, 1}};
  ids();
  EXPECT_THAT(out.get(), ElementsAre(5, 3, 1, 6, 4, 2, 2, 1, 0, 3, 2, 1, 1, 1, 1));
}

template <class T>
T through_one_body(const Backend& backend, T a, T b) {
  const auto x = to_device(std::vector{a}, backend);
  KernelFunction{.name = "k",
                 .parameters = {P::global("x", "T"), P::scalar("b", "T")},
                 .body = "*x = ADD(SUB(MUL(*x, CONJ(b)), RMUL(2, b)), NEW(ABS(b) + REAL(b), IMAG(b)));",
                 .global = {1},
                 .typedefs = {{"T", type_of<T>().name()}}}(x, b);
  return x.get().front();
}

TEST_P(Composing, OneBodyServesRealAndComplexTypes) {
  EXPECT_EQ(through_one_body<float>(backend(), 2, -3), 0);
  EXPECT_EQ(through_one_body<double>(backend(), 2, 3), 6);
  const auto single = through_one_body<std::complex<float>>(backend(), {1, 2}, {3, 4});
  EXPECT_LT(std::abs(single - std::complex<float>(13, -2)), 1e-5);
  EXPECT_LT(
      std::abs(through_one_body<std::complex<double>>(backend(), {1, 2}, {3, 4}) - std::complex(13.0, -2.0)),
      1e-14);
}

TEST_P(Composing, NumbersAreCastToAComplexParameter) {
  const auto z = zeros<std::complex<float>>(1, backend());
  const Kernel add = backend().build(KernelFunction{.name = "add",
                                                    .parameters = {{"z", z}, P::scalar("w", "cfloat_t")},
                                                    .body = "z->real += w.real; z->imag += w.imag;",
                                                    .global = {1}});
  add(arg("w", 2));
  add(arg("w", std::complex(0.5, 3.0)));
  EXPECT_THAT(z.get(), ElementsAre(std::complex(2.5F, 3.0F)));
  EXPECT_REFUSED(ArgumentTypeError, add(zeros<double>(1, backend()), 1), "cannot take an array of double");
}

TEST_P(Composing, LocalMemoryAndBarriersInHelpers) {
  const Function mirror{.name = "mirror",
                        .parameters = {P::local("tile", "int"), P::scalar("v", "int")},
                        .body = "tile[lid0] = v; barrier(CLK_LOCAL_MEM_FENCE); return tile[ls0 - 1 - lid0];",
                        .returns = "int"};
  const KernelFunction kernel{.name = "k",
                              .parameters = {P::global("x", "int"),
                                             {"flags", local<char>(3)},
                                             {"tile", local<int>(4)},
                                             P::constant("scale", std::vector{10})},
                              .body = R"(local int first;
    if (lid0 == 0) { first = x[gid0]; flags[2] = 1; }
    local int* spare = tile;
    const int mirrored = mirror(spare, x[gid0]);
    x[gid0] = *scale * mirrored + first * flags[2];)",
                              .global = {8},
                              .local = {4},
                              .helpers = {mirror}};
  const auto x = counting(8);
  kernel(x);
  EXPECT_THAT(x.get(), ElementsAre(30, 20, 10, 0, 74, 64, 54, 44));
  EXPECT_REFUSED(ArgumentTypeError, kernel(x, 4), "stands for local memory");
}

TEST_P(Composing, DefaultsGiveTypesAndCanBeReadBack) {
  const Kernel kernel = backend().build(KernelFunction{
      .name = "k",
      .parameters = {{"total", std::vector{0.0}}, {"n", 2}, {"step", 0.25}, {"v", std::array{1.F, 2.F}}},
      .body = "*total += n * step + v.y;",
      .global = {1}});
  kernel();
  kernel(arg("n", 4));
  kernel();
  EXPECT_THAT(kernel.default_of("total").array<double>().get(), ElementsAre(8));
  EXPECT_EQ(kernel.default_of("n").value<int>(), 2);
  EXPECT_REFUSED(InputError, kernel.default_of("step").value<float>(), "a value of type double, not float");
  const std::vector<Profile::Total> totals = backend().profile().totals;
  EXPECT_EQ(std::ranges::find(totals, "upload", &Profile::Total::name)->count, 1);
}

TEST_P(Composing, AFailedBuildShowsTheNumberedSourceAndTheLog) {
  EXPECT_THAT(message_of<CompileError>([&] {
                std::ignore =
                    backend().build(KernelFunction{.name = "k", .body = "int a = 1;\nnonesuch = a;"});
              }),
              AllOf(HasSubstr("    2 | "), HasSubstr(" | nonesuch = a;\n"),
                    testing::ContainsRegex("error.*nonesuch")));
}

TEST(Module, IsBuiltOnceWhateverItsDefaults) {
  const Backend emulator("emulator");
  Module module{.kernels = {add_step()}};
  module.kernels[0].body = "static global int calls = 0; x[gid0] += step * ++calls;";
  const BuildOptions options{"-cl-std=CL2.0"};
  const auto x = zeros<int>(1, emulator);
  emulator.build(module, options)["add"].global(1)(x);
  module.kernels[0].parameters[1] = P::scalar("step", 100);
  emulator.build(module, options)["add"].global(1)(x);
  EXPECT_THAT(x.get(), ElementsAre(1 + 200));
}

TEST(Module, SavesItsSource) {
  const Scratch scratch;
  const Module module{.kernels = {{.name = "k",
                                   .parameters = {P::global("x", "real_t").read_only(), P::scalar("a", 2.0)},
                                   .body = "(void)(x[gid0] * a * SCALE);"}},
                      .defines = {{"SCALE", 1e30}},
                      .typedefs = {{"real_t", "float"}}};
  Backend("emulator").build(module).save_source(scratch.path("k.cl"));
  EXPECT_EQ((std::stringstream() << std::ifstream(scratch.path("k.cl")).rdbuf()).str(),
            R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define gid0 get_global_id(0)
#define SCALE 1e+30
typedef float real_t;
#define convert_real_t(x) convert_float(x)

kernel void k(global const real_t* x, double a) {
  (void)(x[gid0] * a * SCALE);
}
)");
}

TEST(Module, RefusesWhatWouldBeAmbiguous) {
  const auto source = [](const KernelFunction& kernel) { return Module{.kernels = {kernel}}.source(); };
  EXPECT_REFUSED(InputError, source({.name = "k", .parameters = {{"channel", 1}}, .body = ""}),
                 "'channel' cannot");
  EXPECT_REFUSED(InputError, source({.name = "k k", .body = ""}), "'k k' cannot name a kernel");
  EXPECT_REFUSED(InputError, source({.name = "k", .body = "${siez}", .substitutions = {{"size", 1}}}),
                 "unknown substitution 'siez'");
  EXPECT_REFUSED(InputError, source({.name = "k", .body = "${size"}), "is not closed");
  EXPECT_REFUSED(InputError, source({.name = "k", .body = "", .typedefs = {{"T", "int"}, {"T", "float"}}}),
                 "typedef 'T' is given as both 'int' and 'float'");
  EXPECT_REFUSED(
      InputError,
      source({.name = "k", .body = "", .helpers = {{.name = "f", .body = ""}, {.name = "f", .body = ";"}}}),
      "two different functions are called 'f'");
  EXPECT_REFUSED(InputError,
                 source({.name = "k", .parameters = {P::private_pointer("p", "int")}, .body = ""}),
                 "cannot take the private pointer");
  EXPECT_REFUSED(InputError, P("p", nullptr), "needs its type named");
}

}  // namespace
}  // namespace kernscope::test
