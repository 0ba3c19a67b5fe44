#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {
namespace {

TEST(Atomics, HoldAcrossThreads) {
  const KernelRun run =
      run_kernel(R"(kernel void k(global int* i, global uint* u, global long* l, global float* f) {
      int id = get_global_id(0);
      atomic_inc(i); atomic_dec(i + 1); atomic_min(i + 2, -id); atomic_xor(i + 3, id + 1); atomic_sub(i + 4, 2);
      atomic_max(u, (uint)-id); atomic_or(u + 1, 1u << id % 32);
      atom_add(l, 1L << 32); atom_min(l + 1, -(long)id << 32);
      uint old = 0, seen;
      while ((seen = atomic_cmpxchg((global uint*)f, old, as_uint(as_float(old) + 1))) != old) old = seen;
      atomic_xchg(f + 1, 2.5f);
    })",
                 "65536/16", "i=int[5]:fill=0 u=uint[2]:fill=0 l=long[2]:fill=0 f=float[2]:fill=0",
                 {.backend_options = {.threads = 4}});
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("i"), ElementsAre(65536, -65536, -65535, 65536, -131072));
  EXPECT_THAT(run.values<unsigned>("u"), Each(UINT32_MAX));
  EXPECT_THAT(run.values<std::int64_t>("l"), ElementsAre(65536LL << 32, -(65535LL << 32)));
  EXPECT_THAT(run.values<float>("f"), ElementsAre(65536, 2.5));
}

TEST(Atomics, C11FormsReturnWhatTheyShould) {
  const KernelRun run =
      run_kernel(R"(kernel void k(global atomic_int* a, global atomic_double* d, global int* out) {
      local atomic_uint counter;
      local atomic_flag flag;
      atomic_init(&counter, 5u);
      atomic_store(a, -4);
      *out++ = atomic_fetch_max_explicit(a, 3, memory_order_acq_rel, memory_scope_work_group);
      *out++ = atomic_fetch_min(&counter, (uint)-1);
      int expected = 9;
      *out++ = atomic_compare_exchange_strong(a, &expected, 1);
      *out++ = expected;
      *out++ = atomic_compare_exchange_weak_explicit(a, &expected, 8, memory_order_release, memory_order_relaxed);
      *out++ = atomic_load_explicit(a, memory_order_acquire);
      atomic_flag_clear(&flag);
      *out++ = atomic_flag_test_and_set(&flag);
      *out++ = atomic_flag_test_and_set_explicit(&flag, memory_order_relaxed);
      atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
      *out++ = 2 * atomic_exchange(d, 4.0);
      *out++ = atomic_load(d);
    })",
                 "1", "a=int[1] d=double[1]:fill=1.5 out=int[10]", kOpenCL3);
  EXPECT_TRUE(as_marked(run));
  EXPECT_THAT(run.values<int>("out"), ElementsAre(-4, 5, 0, 3, 1, 8, 0, 1, 3, 4));
}

}  // namespace
}  // namespace kernscope::core::test
