#include "model/files.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::test {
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
              AllOf(HasSubstr("n = 1024  # uint n"), HasSubstr("local = [8, 4]")));
  const ProcessResult run = kernscope({"run", "k.toml"}, here);
  EXPECT_THAT(run.out, testing::EndsWith("no findings\n")) << run.err;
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
}  // namespace kernscope::test
