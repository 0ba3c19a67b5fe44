#include "tests/library/backends.hpp"

namespace kernscope::test {
namespace {

ON_EACH_BACKEND(LaunchErrors);

TEST_P(LaunchErrors, OfArguments) {
  const Kernel add = backend().build(add_step()).global(4);
  const auto x = counting(4);
  EXPECT_THAT(message_of<UnknownArgumentError>([&] { add(x, arg("stpe", 1)); }),
              AllOf(HasSubstr("kernel 'add': unknown argument 'stpe'"), HasSubstr("x, step")));
  EXPECT_REFUSED(UnknownArgumentError, add.default_of("y"), "unknown argument 'y'");
  EXPECT_REFUSED(MissingArgumentError, add(arg("step", 1)), "int* x' has no argument and no default");
  EXPECT_REFUSED(ArgumentCountError, add(x, 1, 2), "takes 2 arguments (x, step), but is given 3");
  EXPECT_REFUSED(ArgumentCountError, add(x, arg("x", x)), "'x' is given twice");
  EXPECT_REFUSED(ArgumentCountError, add(arg("x", x), 1), "argument 2 has no name");
  EXPECT_REFUSED(ArgumentTypeError, add(counting<float>(4)), "int* x' cannot take an array of float");
  EXPECT_REFUSED(ArgumentTypeError, add(1), "cannot take a value of type int");
  EXPECT_REFUSED(ArgumentTypeError, add(x, x), "'int step' cannot take an array of int");
  EXPECT_REFUSED(ArgumentTypeError, add(local<int>(4)), "cannot take local memory");
  EXPECT_REFUSED(ArgumentTypeError, add(x, 1.5), "1.5");
  EXPECT_REFUSED(ArgumentTypeError, add(x, std::int64_t{1} << 40), "1099511627776");
  EXPECT_REFUSED(HostArrayError, add(std::vector{1, 2, 3, 4}), "pass to_device() of it");
  EXPECT_THAT(x.get(), ElementsAre(0, 1, 2, 3));
}

TEST_P(LaunchErrors, OfMemoryOrder) {
  KernelFunction add = add_step();
  add.global = {6};
  const auto x = counting({2, 3});
  EXPECT_REFUSED(MemoryOrderError, add(x.transposed()), "needs a row-major array");
  EXPECT_REFUSED(MemoryOrderError, add(x.slice({{}, {1}})), "a view with gaps");
  add.parameters[0] = add.parameters[0].column_major();
  EXPECT_REFUSED(MemoryOrderError, add(x), "needs a column-major array");
  add(x.transposed());
  EXPECT_THAT(x.get(), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_P(LaunchErrors, OfSizes) {
  const Kernel add = backend().build(add_step()).with(counting(4));
  EXPECT_REFUSED(SizeError, add(), "the global size is missing");
  EXPECT_REFUSED(SizeError, add.global(4).global({})(), "the global size is missing");
  EXPECT_REFUSED(SizeError, add.global({4, 0})(), "the global size (4, 0) contains 0");
  EXPECT_REFUSED(SizeError, add.global(4).local(0)(), "the local size (0) contains 0");
  EXPECT_REFUSED(SizeError, add.global(4).local({2, 1})(),
                 "the range has 1 dimension, but the local size has 2");
  EXPECT_REFUSED(SizeError, add.global({1, 1, 1, 1})(), "1 to 3 dimensions");
  EXPECT_REFUSED(SizeError, add.threads({1, 2, 3}), "not (1, 2, 3)");
}

TEST_P(LaunchErrors, OfLimits) {
  KernelFunction source = add_step();
  source.parameters.emplace_back("tile", local<int>(1));
  const Kernel add = backend().build(source).with(counting(4));
  EXPECT_REFUSED(LimitError, add.global(10).local(4)(), "does not divide global size 10; 5 would fit");
  EXPECT_REFUSED(LimitError, add.global(1 << 16).local(1 << 16)(), "on axis 0");
  EXPECT_REFUSED(LimitError, add.global({512, 512}).local({512, 512})(), "is 262144 ");
  EXPECT_REFUSED(LimitError, add.global(4)(arg("tile", local<int>(1 << 28))), "the launch needs 107374182");
}

TEST_P(LaunchErrors, OfAnotherBackend) {
  const Backend other("emulator");
  const Kernel add = backend().build(add_step()).global(1);
  EXPECT_REFUSED(WrongBackendError, add(zeros<int>(1, other)), "the array for 'x' belongs to emulator");
  EXPECT_REFUSED(WrongBackendError, add.on(other.queue()), "the queue belongs to emulator");
  EXPECT_REFUSED(WrongBackendError, counting(1).get({other.queue()}), "the queue belongs to emulator");
}

TEST(LaunchError, TheEmulatorCanBeHeldToADevice) {
  const Backend emulator("emulator", {.device = "h100"});
  const Kernel add = emulator.build(add_step()).with(zeros<int>(2048, emulator)).global(2048);
  EXPECT_REFUSED(LimitError, add.local(2048)(), "a group may have 1024; 1024 would fit");
  EXPECT_EQ(add.suggest_local(4096), Shape{1024});
  EXPECT_THAT(add, RunsClean());
}

TEST(LaunchError, AViewMustBeAlignedForAVectorParameter) {
  const Backend emulator("emulator");
  const Kernel kernel = emulator.build_text("kernel void k(global float4* x) { *x = 1; }")["k"].global(1);
  const auto x = zeros<float>(8, emulator);
  EXPECT_REFUSED(ArgumentTypeError, kernel(x.slice({{1, 5}})), "starts at byte 4, which is misaligned");
  kernel(x.slice({{4}}));
  EXPECT_THAT(x.get(), ElementsAre(0, 0, 0, 0, 1, 1, 1, 1));
}

TEST(Backend, RefusesBadNamesOptionsAndSources) {
  EXPECT_REFUSED(InputError, Backend("opnecl"), "unknown back end 'opnecl'");
  EXPECT_REFUSED(BackendError, Backend("opencl:999"), "device");
  EXPECT_REFUSED(InputError, Backend("emulator", {.checks = "rcaes"}), "rcaes");
  EXPECT_REFUSED(InputError, Backend("emulator", {.timeout = 0}), "above 0");
  EXPECT_REFUSED(InputError, Backend("emulator", {.device = "h1000"}), "unknown device");
  EXPECT_REFUSED(InputError, Backend("emulator", {.suppressions = {"nonesuch.toml"}}), "nonesuch.toml");
  const Backend emulator("emulator");
  EXPECT_REFUSED(InputError, emulator.build_file("nonesuch.cl"), "nonesuch.cl");
  EXPECT_REFUSED(InputError, emulator.build_text("", "k.txt"), "must end in .cl, .cu or .ptx");
  EXPECT_REFUSED(InputError, emulator.build_text("", "k.cl", {"--frobnicate"}), "--frobnicate");
  EXPECT_REFUSED(InputError, emulator.build_text("kernel void fill() {}")["fil"], "unknown kernel 'fil'");
}

}  // namespace
}  // namespace kernscope::test
