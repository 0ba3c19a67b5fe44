#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

TEST(SubGroups, Are32WideButForTheLast) {
  const KernelRun run = run_kernel(R"(
    kernel void k(global int8* out) {
      int i = get_local_id(0);
      out[i] = (int8)(get_sub_group_id(), get_sub_group_local_id(), get_sub_group_size(), get_num_sub_groups(),
                      sub_group_reduce_add(i), sub_group_scan_exclusive_add(1), sub_group_broadcast(i, 2),
                      sub_group_any(i == 39));
    })",
                                   "40/40", "out=i32x8[40]", kOpenCL3);
  EXPECT_TRUE(as_marked(run));
  const std::vector<int> out = run.values<int>("out");
  EXPECT_THAT(std::vector(&out[5 * 8], &out[6 * 8]), ElementsAre(0, 5, 32, 2, 496, 5, 2, 0));
  EXPECT_THAT(std::vector(&out[35 * 8], &out[36 * 8]), ElementsAre(1, 3, 8, 2, 284, 3, 34, 1));
}

TEST(SubGroups, EachMayGoItsOwnWay) {
  const KernelRun run = run_kernel(R"(
    kernel void k(global int* out) {
      int sum = 0;
      for (int i = 0; i <= get_sub_group_id(); ++i) sum += sub_group_reduce_add(1);
      out[get_local_id(0)] = work_group_reduce_max(sum);
    })",
                                   "96/96", "out=int[96]", kOpenCL3);
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"), Each(96));
}

TEST(SubGroups, ACallThatOnlySomeReachIsFound) {
  EXPECT_TRUE(as_marked(run_kernel(R"(
    kernel void k(global int* out) {
      if (get_local_id(0) < 40)
        out[get_local_id(0)] = sub_group_reduce_add(1);  // finding: collective-misuse
    })",
                                   "64/64", "out=int[64]", kOpenCL3)));
}

TEST(SubGroups, TheirBarrierOrdersOnlyTheirOwnWorkItems) {
  const auto findings = [](const std::string& distance) {
    return run_kernel(R"(
      kernel void k(global int* out, int distance) {
        local int shared[64];
        int i = get_local_id(0);
        shared[i] = i;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = shared[i ^ distance];
      })",
                      "64/64", "out=int[64] distance=" + distance,
                      {.options = "-cl-std=CL3.0", .backend_options = {.checks = {.uninit = false}}})
        .findings();
  };
  EXPECT_THAT(findings("1"), IsEmpty());
  EXPECT_THAT(findings("32"), ElementsAre(HasSubstr("data-race")));
}

}  // namespace
}  // namespace kernscope::core::test
