#include <fmt/format.h>

#include <random>

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

/// A struct of random fields whose components are 1, 2, 3 and so on, and code that checks each of them.
struct RandomStruct {
  std::string members;
  std::string fields;
  std::string checks;
  int last = 0;

  void add_field(std::mt19937& random, const std::string& path, bool is_cuda) {
    const std::array scalars{"char", "short", "int", "long", "float", "double"};
    const std::string scalar = scalars.at(random() % scalars.size());
    const unsigned width = 1 + random() % 4;
    const unsigned length = 1 + random() % 2;
    const std::string type = width == 1 ? scalar : scalar + std::to_string(width);
    const std::string name = fmt::format("f{}", last);
    members += fmt::format("{} {}[{}]; ", is_cuda && type == "char" ? "signed char" : type, name, length);
    std::vector<int> values;
    for (unsigned i = 0; i < width * length; ++i) {
      values.push_back(++last);
      const std::string component =
          width == 1 ? "" : std::string{'.', std::string_view("xyzw").at(i % width)};
      checks += fmt::format("wrong += {}.{}[{}]{} != {};\n", path, name, i / width, component, last);
    }
    fields += fmt::format("{{ {} = [{}] }}, ", type, fmt::join(values, ", "));
  }
};

void expect_random_structs_to_arrive(const RunSettings& settings, bool is_cuda) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::mt19937 random(seed);
    RandomStruct made;
    for (int i = 0; i < 3; ++i) made.add_field(random, "s", is_cuda);
    made.members += "struct { ";
    made.fields += "{ fields = [";
    for (int i = 0; i < 3; ++i) made.add_field(random, "s.inner", is_cuda);
    made.members += "} inner; ";
    made.fields += "] }, ";
    for (int i = 0; i < 2; ++i) made.add_field(random, "s", is_cuda);
    const KernelRun run = run_file(
        fmt::format("typedef struct {{ {} }} S;\n{} int* out, S s) {{ int wrong = 0;\n{} *out = wrong; }}",
                    made.members, is_cuda ? "__global__ void k(" : "kernel void k(global", made.checks),
        fmt::format(
            "buffers.out = {{ type = 'int', shape = 1, fill = -1 }}\n"
            "launch = [{{ kernel = 'k', global = 1, local = 1, args = ['out', {{ fields = [{}] }}] }}]",
            made.fields),
        settings);
    EXPECT_THAT(run.values<int>("out"), ElementsAre(0)) << made.members;
  }
}

TEST(StructLayout, AgreesWithClang) { expect_random_structs_to_arrive({}, false); }

TEST(StructLayout, AgreesWithNvrtc) {
  SKIP_WITHOUT_NVRTC();
  expect_random_structs_to_arrive({.file_name = "kernel.cu"}, true);
}

TEST(StructLayout, HoldsPointers) {
  const KernelRun run =
      run_file(R"(typedef struct { char tag; struct { global int* none; global int* data; } in; } S;
    kernel void k(S s) { s.in.data[1] = s.tag + !s.in.none; })",
               R"(buffers.x = { type = "int", shape = 3, fill = 0 }
    [[launch]]
    kernel = "k"
    global = 1
    args = [{ fields = [{ char = 6 }, { fields = [{ null = true }, { buffer = "x", offset = 4 }] }] }])",
               kOpenCL3);
  EXPECT_THAT(run.values<int>("x"), ElementsAre(0, 0, 7));
}

TEST(StructLayout, IsGivenByAFlagToo) {
  const auto with = [](const std::string& value) {
    return run_kernel(R"(typedef struct { char a; short2 b; } S;
      kernel void k(global int* x, S s) { *x = s.a * 100 + s.b.x * 10 + s.b.y; })",
                      "1", "x=int[1] s=" + value);
  };
  EXPECT_THAT(with("struct:char=1,short2=2,3").values<int>("x"), ElementsAre(123));
  EXPECT_THAT(with("bytes:0400000005000600").values<int>("x"), ElementsAre(456));
  EXPECT_THAT(input_error_of([&] { with("struct:1,2"); }), HasSubstr("'1' is not a field"));
}

}  // namespace
}  // namespace kernscope::core::test
