#include <future>

#include "model/languages/cuda/ptx_program.hpp"
#include "model/source/build_options.hpp"
#include "model/source/system_headers.hpp"
#include "model/support/text.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

cuda::PtxProgram compile(const std::string& text, const std::string& options = "",
                         const std::vector<std::string>& kernels = {}) {
  return cuda::load_program({.path = "dir/k.cu", .text = text, .options = options, .kernels = kernels});
}

TEST(CudaOptions, TakeNvccsSpellings) {
  EXPECT_THAT(
      nvrtc_options({.options = "-O3 -D N=4 -I inc -arch sm_80 -use_fast_math --std=c++20", .folder = "top"}),
      ElementsAre("--device-as-default-execution-space", "-DN=4", "-Itop/inc", "--use_fast_math",
                  "--std=c++20", "--gpu-architecture=compute_80", "--generate-line-info"));
  EXPECT_THAT(nvrtc_options({.options = "-lineinfo -G"}), Not(Contains("--generate-line-info")));
}

TEST(CudaOptions, AreCheckedForTheSourcesLanguage) {
  const std::vector<std::array<std::string, 3>> mistakes{{"k.cu", "-cl-mad-enable", "unknown CUDA option"},
                                                         {"k.cu", "-std", "-std needs a value"},
                                                         {"k.cu", "-arch=native", "such as sm_80"},
                                                         {"k.cl", "-G", "unknown OpenCL build option"},
                                                         {"k.ptx", "-G", "takes no options"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(input_error_of([&] { check_build_options({.path = mistake[0], .options = mistake[1]}); }),
                HasSubstr(mistake[2]));
  }
}

TEST(CudaCompile, KeepsTheUsersSpellingOfPaths) {
  SKIP_WITHOUT_NVRTC();
  const SourceLocation where = compile("\n__global__ void k(int* x) { *x = 1; }").kernels.at(0).where;
  EXPECT_EQ(std::tuple(where.file, where.line), std::tuple("dir/k.cu", 2));
}

TEST(CudaCompile, FindsIncludesBesideTheSourceAndUnderItsFolder) {
  SKIP_WITHOUT_NVRTC();
  Scratch scratch;
  scratch.write("my kernels/math.h", "#define NEAR 1000");
  scratch.write("inc/far.h", "#define FAR 200");
  const cuda::PtxProgram program = cuda::load_program(
      {scratch.path("my kernels/k.cu"),
       "#include \"math.h\"\n#include <far.h>\n__global__ void k(int* x) { *x = NEAR + FAR + N; }",
       "-I inc -D 'N=30 + 4'", scratch.path()});
  EXPECT_THAT(program.text, HasSubstr("1234;"));
}

TEST(CudaCompile, ReadsHeadersWithAByteOrderMark) {
  SKIP_WITHOUT_NVRTC();
  Scratch scratch;
  scratch.write("sub/wide.h", std::string_view("\xff\xfe"
                                               "1\0"
                                               "2\0"
                                               "3\0"
                                               "4\0",
                                               10));
  const std::string header = scratch.write(
      "sub/marked.h", "\xef\xbb\xbf\r\n__global__ void k(int* x) { *x =\r\n#include \"wide.h\"\r\n; }");
  const cuda::PtxProgram program = cuda::load_program({scratch.path("k.cu"), "#include \"sub/marked.h\""});
  EXPECT_THAT(program.text, HasSubstr("1234;"));
  EXPECT_EQ(std::tuple(program.kernels.at(0).where.file, program.kernels.at(0).where.line),
            std::tuple(header, 2));
}

TEST(CudaCompile, InstantiatesTheTemplatesThatExist) {
  SKIP_WITHOUT_NVRTC();
  const auto kernels =
      compile(R"(typedef float real;
    namespace ns { template <class T, int N = 4> __global__ void r(T*) {} __global__ void k() {} }
    extern "C" __global__ void c() {})",
              "", {"ns::r<real>", "ns::r<float,4>", "ns::r<int,8>", "ns::r<nothing>", "absent"})
          .kernels;
  EXPECT_THAT(names_of(kernels),
              testing::UnorderedElementsAre("ns::k", "c", "ns::r<float, 4>", "ns::r<real>", "ns::r<int, 8>"));
}

TEST(CudaCompile, OffersTheStandardHeaders) {
  SKIP_WITHOUT_NVRTC();
  const cuda::PtxProgram program = compile(R"(
    #include <assert.h>
    #include <cuda_runtime.h>
    #include <stdio.h>
    #include <algorithm>
    #include <cfloat>
    #include <climits>
    #include <cmath>
    #include <cstddef>
    #include <cstdint>
    #include <cstdlib>
    #include <cstring>
    static_assert(FLT_MAX == 0x1.fffffep127f && FLT_MIN == 0x1p-126f && FLT_EPSILON == 0x1p-23f);
    static_assert(DBL_MAX == 0x1.fffffffffffffp1023 && DBL_MIN == 0x1p-1022 && DBL_EPSILON == 0x1p-52);
    static_assert(INFINITY > FLT_MAX && offsetof(int4, z) == 8 && sizeof(std::int64_t) == 8);
    float helper(float x) { return std::max(std::sqrt(x), 1.f); }
    __global__ void k(float* x, uint32_t n) { assert(n < INT_MAX); *x = helper(*x); std::printf("%f", NAN); })",
                                           "-G");
  EXPECT_EQ(program.log, "");
  for (const auto& [index, file] : program.module.files)
    EXPECT_NE(cuda::is_system_header(file), file == "dir/k.cu") << file;
}

TEST(CudaCompile, DeclaresWhatNvccDoesUnlessTheSourceHasItsOwn) {
  SKIP_WITHOUT_NVRTC();
  EXPECT_EQ(compile("__global__ void k(uint* x) { *x = INT_MAX / M_PI; }").kernels.size(), 1U);
  EXPECT_EQ(
      compile("typedef long int64_t; constexpr float M_PI = 3; __global__ void k(int64_t* x) { *x = M_PI; }")
          .log,
      "");
}

TEST(CudaCompile, ExplainsFailures) {
  SKIP_WITHOUT_NVRTC();
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"\n__global__ void k() { nope; }", "dir/k.cu(2): error: identifier \"nope\" is undefined"},
      {"__global__ void k() {}\nint main() { k<<<1, 1>>>(); }",
       "between '#ifndef __CUDACC_RTC__' and '#endif'; or build the program with nvcc, and check it with "
       "'kernscope exec'"},
      {"__global__ void k() {\n\nasm volatile(\"mov.u32 a b;\"); }",
       "3:0: expected ',' or ';', but found 'b'"},
      {std::string("\n\0", 2), "2:0: the source has a zero byte"}};
  for (const auto& mistake : mistakes)
    EXPECT_THAT(input_error_of([&] { compile(mistake.first); }), HasSubstr(mistake.second));
}

TEST(CudaCompile, RunsOnTwoThreadsAtOnce) {
  SKIP_WITHOUT_NVRTC();
  const std::string source = "__global__ void k(int* x) { *x = 1; }";
  auto debug = std::async(std::launch::async, [&] { return compile(source, "-G -G"); });
  EXPECT_FALSE(compile(source).module.debug);
  EXPECT_TRUE(debug.get().module.debug);
}

}  // namespace
}  // namespace kernscope::core::test
