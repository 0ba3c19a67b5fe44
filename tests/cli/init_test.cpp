#include "model/support/files.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

TEST(Init, WritesAFileThatRunsForEveryKindOfParameter) {
  Scratch scratch;
  scratch.write("a \"b\"/k.cl", R"(typedef struct { int a; float b; } Pair;
    __attribute__((reqd_work_group_size(8, 4, 1)))
    kernel void k(global Pair* out, global const float16* in, constant uchar* table, local short* tile, Pair pair, int3 v, uint n) {
      size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
      tile[get_local_id(1) * 8 + get_local_id(0)] = 1;
      if (i < n) out[i].b += in[i].sf + table[i] + pair.b + v.z;
    })");
  const ProcessOptions here{.folder = scratch.path()};
  ASSERT_EQ(kernscope({"init", "a \"b\"/k.cl", "-o", "k.toml"}, here).status, 0);
  EXPECT_THAT(read_text(scratch.path("k.toml")),
              AllOf(HasSubstr("n = 32  # uint n"), HasSubstr("local = [8, 4]")));
  const ProcessResult run = kernscope({"run", "k.toml"}, here);
  EXPECT_THAT(run.out, testing::EndsWith("no findings\n")) << run.err;
}

TEST(Init, SizesALaunchByTheAxesThatItsKernelUses) {
  Scratch scratch;
  const std::string source = scratch.write("k.cl", R"(kernel void line(global int* out, int count);
    kernel void outline(global int* out, int width) { { } out[get_global_id( 1 ) * width + get_global_id(0)] = 1; }
    kernel void line(global int* out, int count) { out[count - 1 - get_global_id(0)] = 1; }
    kernel void cube(write_only image3d_t out, int depth) {
      write_imagef(out, (int4)(get_global_id(0), get_global_id(1), depth - 1 - get_global_id(2), 0), 1);
    })");
  const std::vector<std::array<std::string, 3>> guesses{{"line", "global = [1024]", "count = 1024"},
                                                        {"outline", "global = [32, 32]", "width = 32"},
                                                        {"cube", "global = [8, 8, 8]", "depth = 8"}};
  for (const auto& [kernel, sizes, argument] : guesses) {
    ASSERT_EQ(kernscope({"init", source, "--force", "--kernel", kernel}).status, 0);
    EXPECT_THAT(read_text(scratch.path("k.toml")), AllOf(HasSubstr(sizes), HasSubstr(argument)));
    const ProcessResult run = kernscope({"run", scratch.path("k.toml")});
    EXPECT_EQ(run.status, 0) << run.out << run.err;
  }
}

TEST(Init, GivesACudaKernelItsAxesAndSharedMemory) {
  SKIP_WITHOUT_NVRTC();
  Scratch scratch;
  const std::string source = scratch.write("k.cu", R"(namespace tiles {
    __global__ void __launch_bounds__(32) k(float3* out, int cols) {
      extern __shared__ float tile[];
      float& mine = tile[threadIdx.y * blockDim.x + threadIdx.x];
      mine = 1;
      out[(blockIdx.y * blockDim.y + threadIdx.y) * cols + blockIdx.x * blockDim.x + threadIdx.x].z = mine;
    }})");
  ASSERT_EQ(kernscope({"init", source}).status, 0);
  EXPECT_THAT(
      read_text(scratch.path("k.toml")),
      AllOf(HasSubstr("block = [4, 8]"), HasSubstr("shape = [32, 32, 3]"), HasSubstr("shared = 512")));
  EXPECT_THAT(kernscope({"run", scratch.path("k.toml")}).out, testing::EndsWith("no findings\n"));
  const ProcessResult without =
      kernscope({"run", source, "--grid", "1", "--block", "1", "--arg", "out=float[3]", "--arg", "cols=1"});
  EXPECT_THAT(without.out + without.err, HasSubstr("the launch asks for no dynamic shared memory"));
}

TEST(Init, NeverReplacesAFileUnasked) {
  Scratch scratch;
  const std::string source = scratch.write("k.cl", "kernel void first() {} kernel void second() {}");
  const std::string file = scratch.write("k.toml", "mine");
  EXPECT_EQ(kernscope({"init", source}).status, 2);
  EXPECT_EQ(kernscope({"init", source, "--force", "-o", source}).status, 2);
  EXPECT_EQ(read_text(file), "mine");
  EXPECT_EQ(kernscope({"init", source, "--force", "--kernel", "second"}).status, 0);
  EXPECT_THAT(read_text(file), AllOf(HasSubstr("source = \"k.cl\""), HasSubstr("kernel = \"second\"")));
}

}  // namespace
}  // namespace kernscope::core::test
