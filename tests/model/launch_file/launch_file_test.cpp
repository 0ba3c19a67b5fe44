#include "model/data/npy.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/support/files.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

const char* const kSource = R"(
typedef struct { int a; float b; } Pair;
kernel void k(global float* x, uint n) {}
kernel void more(local int* l, float2 v, Pair p) {})";

/// The text starts on line 3 of the launch file.
std::string error_in(const std::string& text) {
  return input_error_of([&] { run_file(kSource, text); });
}

std::string with_buffer(const std::string& buffer) {
  return "buffers.x = { " + buffer + " }\nlaunch = [{ kernel = 'k', global = 1, args = ['x', 1] }]\n";
}

std::string with_launch(const std::string& launch) {
  return "buffers.x = { type = 'float', shape = 4 }\nlaunch = [{ " + launch + " }]\n";
}

TEST(LaunchFile, ReadsEveryKindOfContents) {
  const KernelRun run = run_file("kernel void k() {}", R"(
    buffers.filled = { type = "short2", shape = [1, 2], fill = -3 }
    buffers.counted = { type = "float4", shape = 2, iota = 0.5 }
    buffers.wrapped = { type = "u8", shape = 3, iota = 254 }
    buffers.listed = { type = "ulong", shape = 2, values = [1, "0xffffffffffffffff"] }
    buffers.unpadded = { type = "int3", shape = 2, values = [1, 2, 3, 4, 5, 6] }
    launch = [{ kernel = "k", grid = [2, 3], block = [4, 1], shared = 0 }])");
  EXPECT_THAT(run.values<short>("filled"), ElementsAre(-3, -3, -3, -3));
  EXPECT_THAT(run.values<float>("counted"), ElementsAre(0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5));
  EXPECT_THAT(run.values<std::uint8_t>("wrapped"), ElementsAre(254, 255, 0));
  EXPECT_THAT(run.values<std::uint64_t>("listed"), ElementsAre(1, UINT64_MAX));
  EXPECT_THAT(run.values<int>("unpadded"), ElementsAre(1, 2, 3, 0, 4, 5, 6, 0));
  EXPECT_THAT(run.report.launches.at(0).geometry.global, ElementsAre(8, 3, 1));
}

TEST(LaunchFile, DataFilesAreRelativeToItAndGiveTheirShape) {
  Scratch scratch;
  scratch.write("in/k.cl", kSource);
  scratch.write("in/raw.bin", "abcdefgh");
  write_npy(scratch.path("in/x.npy"), {{{Scalar::F32}, {3, 4}}, Bytes(48)});
  const LaunchPlan plan = read_launch_file(scratch.write("in/a.toml", R"(source = "k.cl"
    buffers.plain = { file = "x.npy" }
    buffers.vectors = { file = "x.npy", type = "float4" }
    buffers.raw = { file = "raw.bin", type = "short" }
    launch = [{ kernel = "k", global = 1 }])"));
  EXPECT_EQ(plan.buffers.at(0).type, (ArrayType{{Scalar::F32}, {3, 4}}));
  EXPECT_EQ(plan.buffers.at(1).type, (ArrayType{{Scalar::F32, 4}, {3}}));
  EXPECT_EQ(plan.buffers.at(2).type, (ArrayType{{Scalar::I16}, {4}}));
  EXPECT_THAT(input_error_of([&] { read_array(scratch.path("in/x.npy"), ElementType{Scalar::F64}, {}); }),
              HasSubstr("holds float, not double"));
  EXPECT_THAT(input_error_of([&] { read_array(scratch.path("in/x.npy"), {}, Shape{5}); }),
              HasSubstr("holds 12 elements"));
}

TEST(LaunchFile, ReadsTextAsEditorsSaveIt) {
  using namespace std::string_literals;
  Scratch scratch;
  for (const std::string& saved : {"a\nb"s, "\xef\xbb\xbf"s + "a\nb", "a\rb"s, "\xff\xfe"s + "a\0\n\0b\0"s}) {
    EXPECT_EQ(read_text(scratch.write("a.toml", saved)), "a\nb");
  }
}

TEST(LaunchFile, MistakesInTheFileHaveAPlaceAndACure) {
  EXPECT_THAT(error_in("x = [1,"), HasSubstr("3:8: this is not valid TOML"));
  EXPECT_THAT(error_in("format = 2\nnovelty = 1"), HasSubstr("3:10: this file has format 2"));
  EXPECT_THAT(error_in("[bufers.x]"), HasSubstr("3:2: unknown key 'bufers' (did you mean 'buffers'?)"));
  EXPECT_THAT(error_in("[launch]"), HasSubstr("[[launch]]"));
  EXPECT_THAT(error_in(""), HasSubstr("'launch' is missing"));
  EXPECT_THAT(error_in("buffers.'../x' = {}"), HasSubstr("cannot name a buffer"));
  EXPECT_THAT(error_in(with_launch("kernel = 'k', global = 1") + "expect.y = { fill = 0 }"),
              HasSubstr("unknown buffer 'y'; valid names: x"));
}

TEST(LaunchFile, MistakesInBuffers) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"shape = 4", "has no type"},
      {"type = 'float'", "has no shape"},
      {"type = 'float', shape = [4, 0]", "cannot be empty"},
      {"type = 'float', shape = -4", "3:39: 'shape' needs a whole number"},
      {"type = 'float', shape = [4000000000, 4000000000]", "larger than the limit"},
      {"type = 'float', shape = 2, values = [1]", "needs 2"},
      {"type = 'char', shape = 2, values = [1, 200]", "3:54: 200 does not fit char"},
      {"type = 'float', shape = 2, fill = 0, iota = 0", "exclude each other"},
      {"type = 'int', shape = 2, random = { low = 5, high = 5 }", "high above low"},
      {"type = 'int', shape = 2, access = 'readonly'", "did you mean 'read-only'"},
      {"file = 'absent.npy'", "No such file"},
      {"file = 'table.csv', type = 'float'", "is text, which is not read as numbers"},
  };
  for (const auto& [buffer, message] : mistakes)
    EXPECT_THAT(error_in(with_buffer(buffer)), HasSubstr(message));
}

TEST(LaunchFile, MistakesInLaunches) {
  const std::string k = "kernel = 'k', global = 1, args = ";
  const std::string more = "kernel = 'more', global = 1, args = ";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"kernel = 'kk', global = 1", "4:22: unknown kernel 'kk' (did you mean 'k'?); valid names: k, more"},
      {"kernel = 'k'", "needs either 'global'"},
      {"kernel = 'k', grid = 4", "needs their size"},
      {"kernel = 'k', global = [4, 4], local = 2", "2 dimensions, but the local size has 1"},
      {"kernel = 'k', global = 1, shared = 64", "CUDA"},
      {k + "['x']", "takes 2 arguments (global float* x, uint n), but is given 1"},
      {k + "['y', 1]", "unknown buffer 'y'; valid names: x"},
      {k + "{ x = 'x', m = 1 }", "unknown argument 'm'; valid names: x, n"},
      {k + "{ x = 'x' }", "needs an argument for 'uint n'"},
      {k + "[1, 1]", "'global float* x' needs a buffer's name"},
      {k + "['x', 'x']", "'uint n' needs 1 number, but is given a buffer"},
      {k + "['x', -1]", "4:52: parameter 'n': -1 does not fit uint"},
      {k + "['x', { float = 1 }]", "is given a value of type float"},
      {k + "[{ buffer = 'x', offset = 20 }, 1]", "past the end"},
      {more + "['x', 1, 1]", "{ local = BYTES }"},
      {more + "[{ local = 4 }, [1, 2, 3], 1]", "needs 2 numbers, but is given 3"},
      {more + "[{ local = 4 }, [1, 2], { bytes = '00' }]", "needs its 8 bytes"},
      {more + "[{ local = 4 }, [1, 2], { bytes = '0g' }]", "hexadecimal"},
      {more + "[{ local = 4 }, [1, 2], { fields = [{ int = 1 }] }]", "needs its 8 bytes"},
      {more + "[{ local = 4 }, [1, 2], { fields = [1, 2] }]", "a field is a typed value"},
      {more + "[{ local = 4 }, [1, 2], { fields = [{ int2 = [1, 2, 3] }] }]", "2 numbers for each element"},
      {more + "[{ local = 4 }, [1, 2], { fields = [{ uchar = 256 }] }]", "256 does not fit uchar"},
  };
  for (const auto& [launch, message] : mistakes)
    EXPECT_THAT(error_in(with_launch(launch)), HasSubstr(message));
}

TEST(LaunchFile, OnlyAnotherComponentTypeIsWarnedOf) {
  const auto findings = [](const std::string& parameter, const std::string& type) {
    return run_kernel("typedef struct { int a; } S; typedef float real;\nkernel void k(global " + parameter +
                          "* x) {}",
                      "1", "x=" + type + "[4]")
        .report.findings;
  };
  const auto warned = findings("real", "double");
  ASSERT_EQ(warned.size(), 1U);
  EXPECT_EQ(warned[0].severity, Severity::Warning);
  EXPECT_THAT(warned[0].message, HasSubstr("'x' holds double"));
  EXPECT_THAT(findings("float4", "float"), IsEmpty());
  EXPECT_THAT(findings("S", "float"), IsEmpty());
  EXPECT_THAT(findings("void", "float"), IsEmpty());
}

TEST(LaunchFile, AnUnmetExpectationNamesTheElement) {
  const KernelRun run =
      run_file("kernel void k() {}", R"(buffers.x = { type = "float", shape = [2, 2], iota = 0 }
    launch = [{ kernel = "k", global = 1 }]
    expect.x = { values = [0, 1.05, 2, 4], abs = 0.1 })");
  EXPECT_THAT(run.findings(), ElementsAre("mismatch at 5"));
  EXPECT_THAT(run.finding().message, HasSubstr("x[1][1] is 3, expected 4; 1 of 4 values differs"));
}

}  // namespace
}  // namespace kernscope::core::test
