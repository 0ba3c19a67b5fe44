#include "model/launch_file/launch_file.hpp"
#include "tests/support/gtest/kernel_run.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

TEST(Ids, FollowRankOffsetAndAxis) {
  const KernelRun run = run_kernel(R"(kernel void k(global int* out) {
      if (get_global_linear_id() != 4 * 6 * 2 - 1) return;
      for (uint d = 0; d < 4; ++d) {
        *out++ = get_global_id(d); *out++ = get_local_id(d); *out++ = get_group_id(d); *out++ = get_global_size(d);
        *out++ = get_local_size(d); *out++ = get_num_groups(d); *out++ = get_global_offset(d);
      }
      *out++ = get_work_dim(); *out++ = get_local_linear_id();
    })",
                                   "4,6,2/2,3,2/10,20,30", "out=int[30]", kOpenCL3);
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"),
              ElementsAre(13, 1, 1, 4, 2, 2, 10, 25, 2, 1, 6, 3, 2, 20, 31, 1, 0, 2, 2, 1, 30,  //
                          0, 0, 0, 1, 1, 1, 0, 3, 11));
}

TEST(Ids, AMissingLocalSizeIsChosenOrRequired) {
  const auto local_size = [](const std::string& attribute, const std::string& range) {
    return run_kernel(attribute + " kernel void k() {}", range, "").report.launches.at(0).geometry.local;
  };
  EXPECT_EQ(local_size("", "1000"), (Size3{250, 1, 1}));
  EXPECT_EQ(local_size("__attribute__((reqd_work_group_size(4, 2, 1)))", "8,8"), (Size3{4, 2, 1}));
  const KernelRun wrong =
      run_kernel("__attribute__((reqd_work_group_size(4, 1, 1))) kernel void k() {}", "8/8", "");
  EXPECT_EQ(wrong.finding().kind, FindingKind::Limit);
}

TEST(Arguments, ValuesOfEveryShapeArrive) {
  const KernelRun run = run_file(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    typedef struct { char tag; global int* data; short lengths[2]; } View;
    typedef enum { RED, BLUE } Colour;
    kernel void k(global double* out, char c, float3 v, half h, ulong big, View view, Colour colour, global int* middle) {
      view.lengths[0] += get_global_id(0);
      if (get_global_id(0) != 1) return;
      *out++ = c; *out++ = v.z; *out++ = h; *out++ = big; *out++ = view.tag; *out++ = view.data[1];
      *out++ = view.lengths[0]; *out++ = colour; *out++ = middle[-1]; *out++ = middle - view.data;
    })",
                                 R"(buffers.out = { type = "double", shape = 10 }
    buffers.data = { type = "int", shape = 8, iota = 100 }
    [[launch]]
    kernel = "k"
    global = 3
    [launch.args]
    out = "out"
    c = -5
    v = [1, 2, 3.5]
    h = { half = 0.25 }
    big = { ulong = "0x8000000000000000" }
    colour = 1
    middle = { buffer = "data", offset = 20 }
    view = { bytes = "0700000000000000 0000000000000000 0900000000000000", pointers = [{ at = 8, buffer = "data", offset = 8 }] })",
                                 kOpenCL3);
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<double>("out"), ElementsAre(-5, 3.5, 0.25, 0x1p63, 7, 103, 10, 1, 104, 3));
}

TEST(Variables, KeepTheirValuesBetweenLaunchesAndCanBeSet) {
  const KernelRun run = run_file(R"(global int counts[3] = {1, 2, 3};
    global int* global cursor = &counts[1];
    global int pace;
    constant int low[2] = {4, 5};
    constant int* constant tables[2] = {low, low + 1};
    kernel void k(global int* out, int which) {
      static global int calls;
      *cursor += pace;
      *out = 100 * ++calls + counts[1] + *tables[which];
    })",
                                 R"(buffers.out = { type = "int", shape = 1 }
    variables.pace = { type = "int", shape = 1, fill = 10 }
    variables.counts = { type = "int", shape = 3 }
    launch = [{ kernel = "k", global = 1, args = ["out", 1], repeat = 3 }]
    expect.counts = { values = [1, 32, 3] })",
                                 kOpenCL3);
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(337));
}

TEST(Variables, UnknownOrWronglySizedOnesAreRefused) {
  const auto setting = [](const std::string& variable) {
    return input_error_of([&] {
      run_file("global int pace; kernel void k() {}", variable + "\nlaunch = [{ kernel = 'k', global = 1 }]",
               kOpenCL3);
    });
  };
  EXPECT_THAT(setting("variables.race = { type = 'int', shape = 1 }"), HasSubstr("valid names: pace"));
  EXPECT_THAT(setting("variables.pace = { type = 'int', shape = 2 }"),
              HasSubstr("has 4 bytes in the source"));
}

TEST(GenericPointers, ReachEverySpace) {
  const KernelRun run = run_kernel(R"(int probe(int* p, int index) {
      p[index] = 1; // finding: out-of-bounds
      return 100 * (to_global(p) != 0) + 10 * (to_local(p) != 0) + (to_private(p) != 0) + 1000 * get_fence(p);
    }
    kernel void k(global int* out, global int* g, int three) {
      local int l[3];
      int own[2];
      for (int i = 0; i < three; ++i) out[i] = probe(i == 0 ? (int*)g : i == 1 ? (int*)l : own, 2);
    })",
                                   "1", "out=int[3] g=int[3] three=3", kOpenCL3);
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.finding().message, HasSubstr("own[2]"));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(2100, 1010, 2001));
}

TEST(Source, IncludesAndOptionsApplyAndFindingsNameTheHeader) {
  Scratch scratch;
  scratch.write("my kernels/near.h", "inline int at(global int* p, int i) {\n  return p[i];\n}");
  scratch.write("far dir/far.h", "#define FAR 3");
  scratch.write(
      "my kernels/k.cl",
      "#include \"near.h\"\n#include <far.h>\nkernel void k(global int* x) { *x = at(x, 1) + FAR * (SUM); }");
  const KernelRun run = run_plan(read_launch_file(scratch.write("a.toml", R"(source = "my kernels/k.cl"
    options = "-I 'far dir' -D 'SUM=1 + 1' -cl-fast-relaxed-math -cl-opt-disable"
    buffers.x = { type = "int", shape = 1 }
    launch = [{ kernel = "k", global = 1, args = ["x"] }])")));
  EXPECT_EQ(run.finding().where, (SourceLocation{scratch.path("my kernels/near.h"), 2, 10}));
  EXPECT_THAT(run.values<int>("x"), ElementsAre(6));
}

TEST(Source, ErrorsAreClangsOwn) {
  const auto building = [](const std::string& source, const std::string& options = "") {
    return input_error_of([&] { run_kernel(source, "1", "", {.options = options}); });
  };
  EXPECT_THAT(building("kernel void k() {\n  nope = 1;\n}"),
              HasSubstr("kernel.cl:2:3: error: use of undeclared identifier 'nope'"));
  EXPECT_THAT(building("kernel void k() { int x; }", "-Wall -Werror"), HasSubstr("unused variable"));
  EXPECT_THAT(building("kernel void k() {}", "-load x.so"), HasSubstr("unknown OpenCL build option '-load'"));
  EXPECT_THAT(building("kernel void k() { event_t e[2] = {0, 0}; }"),
              HasSubstr("kernel.cl:1:34: error: cannot compile"));
  EXPECT_THAT(building("void f() {}"), HasSubstr("no kernel"));
}

TEST(Source, WhatDriversOnlyWarnOfCompiles) {
  const KernelRun run =
      run_kernel("kernel void k(global int* x) { global int2* pairs = x; *pairs = 7; }", "1", "x=int[2]");
  EXPECT_THAT(run.values<int>("x"), Each(7));
}

TEST(Source, WhatIsUnsupportedIsRefusedByNameOnlyIfReached) {
  const auto refusal = [](const std::string& source, const std::string& arguments = "x=int[1]") {
    return input_error_of([&] { run_kernel(source, "1", arguments); });
  };
  const std::string recursive = "int f(int n) { return n ? f(n - 1) : 0; }\n";
  EXPECT_THAT(refusal(recursive + "kernel void k(global int* x) { *x = f(3); }"),
              HasSubstr("1:27: this call of 'f' is recursive"));
  EXPECT_EQ(refusal(recursive + "kernel void k(global int* x) {}"), "(no error)");
  EXPECT_THAT(refusal("int system(int);\nkernel void k(global int* x) { *x = system(0); }"),
              HasSubstr("2:37: function 'system' is not defined"));
  EXPECT_THAT(refusal("kernel void k(global int* x) { __asm__(\"exit;\"); }"), HasSubstr("inline assembly"));
  EXPECT_THAT(refusal("kernel void k(global int* x) { *x = __nvvm_read_ptx_sreg_tid_x(); }"),
              HasSubstr("llvm.nvvm"));
  EXPECT_THAT(refusal("extern constant int e; kernel void k(global int* x) { *x = e; }"),
              HasSubstr("'e' is declared but never defined"));
  EXPECT_THAT(input_error_of([] {
                run_kernel("kernel void k(read_only image2d_depth_t x) {}", "1", "x=float[1,1]",
                           {.options = "-cl-std=CL2.0"});
              }),
              AllOf(HasSubstr("image2d_depth_t"), HasSubstr("not supported")));
}

}  // namespace
}  // namespace kernscope::core::test
