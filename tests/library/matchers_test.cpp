#include <gtest/gtest-spi.h>

#include "tests/library/backends.hpp"

namespace kernscope::test {
namespace {

/// What a failing EXPECT_THAT prints.
template <class Subject, class Matcher>
std::string complaint(const Subject& subject, const Matcher& matcher) {
  testing::TestPartResultArray failures;
  {
    const testing::ScopedFakeTestPartResultReporter reporter(&failures);
    EXPECT_THAT(subject, matcher);
  }
  return failures.size() == 0 ? "it matched" : failures.GetTestPartResult(0).message();
}

TEST(RunsClean, PrintsTheFindingsOfOneRun) {
  const Backend emulator("emulator");
  const auto x = zeros<int>(4, emulator);
  const Kernel add = emulator.build(add_step()).with(x);
  EXPECT_THAT(add.global(4), RunsClean());
  EXPECT_THAT(complaint(add.global(6), RunsClean()),
              AllOf(HasSubstr("Expected: runs clean"), HasSubstr("kernel 'add'"),
                    HasSubstr("x[4], which has 4 ints"), HasSubstr("x[gid0] += step;")));
  EXPECT_THAT(x.get(), Each(2));
  EXPECT_THAT(complaint(add.global(6)(), RunsClean()), HasSubstr("[out-of-bounds]"));
  EXPECT_THAT(complaint(add, RunsClean()), HasSubstr("the global size is missing"));
}

/// On PoCL and NVIDIA's OpenCL, which it knows by their macros, one result is `ulps` higher.
KernelFunction off_by(int ulps) {
  return {.name = "k",
          .parameters = {Parameter::global("x", "float"), Parameter::scalar("ulps", ulps)},
          .body = R"(
#if !defined(POCL_DEVICE_ADDRESS_BITS) && !defined(cl_nv_pragma_unroll)
  ulps = 0;
#endif
  x[gid0] = as_float(as_int(x[gid0] * 2) + (gid0 == 2 ? ulps : 0));)",
          .global = {4}};
}

TEST(MatchesDevice, ComparesAKernelWithinUlpsAndPrintsTheDiff) {
  SKIP_WITHOUT("opencl");
  const Backend emulator("emulator");
  const auto x = to_device(std::vector<float>{1, 2, 3, 4}, emulator);
  const Kernel kernel = emulator.build(off_by(3)).with(x);
  EXPECT_THAT(kernel, MatchesDevice("opencl", 3));
  EXPECT_THAT(kernel, MatchesDevice("opencl"));
  EXPECT_THAT(kernel, MatchesDevice("opencl", Tolerance{.abs = 1e-5}));
  EXPECT_THAT(complaint(kernel, MatchesDevice("opencl", 2)),
              AllOf(HasSubstr("matches opencl within 2 ulp"), HasSubstr("x[2] is 6 "),
                    HasSubstr("1 of 4 values"), HasSubstr("work-item 2")));
  EXPECT_THAT(x.get(), ElementsAre(1, 2, 3, 4));
}

TEST(MatchesDevice, ComparesAWholeComputation) {
  SKIP_WITHOUT("opencl");
  const auto work = [](const Backend& backend) {
    const auto x = to_device(std::vector<float>{1, 2, 3, 4}, {2, 2}, backend);
    off_by(8)(x);
    return transpose(x);
  };
  EXPECT_THAT(work, MatchesDevice("opencl", 8));
  EXPECT_THAT(complaint(work, MatchesDevice("opencl", 0)), HasSubstr("array[0][1] is 6 "));
}

TEST(MatchesDevice, FailsOnAFindingOrAMissingDevice) {
  const Backend emulator("emulator");
  const Kernel add = emulator.build(add_step()).with(zeros<int>(4, emulator));
  EXPECT_THAT(complaint(add.global(5), MatchesDevice("emulator")), HasSubstr("[out-of-bounds]"));
  EXPECT_THAT(complaint(add.global(4), MatchesDevice("opencl:999")), HasSubstr("device"));
}

TEST(MatchesDevice, OnARealGpu) {
  SKIP_WITHOUT("cuda");
  const Backend emulator("emulator", {.language = Language::Cuda});
  EXPECT_THAT(emulator.build(add_step()).global(64).with(zeros<int>(64, emulator)), MatchesDevice("cuda", 0));
  const auto spectrum = [](const Backend& backend) {
    return fft(to_device(std::vector<float>{1, 2, 3}, backend));
  };
  EXPECT_THAT(spectrum, MatchesDevice("cuda"));
}

}  // namespace
}  // namespace kernscope::test
