#include <fmt/format.h>

#include <cstdlib>

#include "emulator/compiler/ir/pass_runner.hpp"
#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/passes/regions/regions.hpp"
#include "tests/emulator/compiler/passes/ir/ir_kernel.hpp"

namespace kernscope::core::emulator::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// In a loop that goes round while `condition` sets %again.
std::pair<std::size_t, std::size_t> polls_and_spins(std::string_view condition) {
  const IrKernel kernel(fmt::format(R"(
    start:
      br label %loop
    loop:
      %i = phi i32 [0, %start], [%next, %loop]
      %next = add i32 %i, 1
      {}
      br i1 %again, label %loop, label %end
    end:
      ret void)",
                                    condition));
  mark_loops(*kernel);
  return {kernel.count(Primitive::Poll), kernel.count(Primitive::Spin)};
}

TEST(MarkLoops, LeavesAShortCountedLoopAlone) {
  EXPECT_THAT(polls_and_spins("%again = icmp ult i32 %next, 4"), testing::Pair(0, 0));
}

TEST(MarkLoops, PollsInALoopThatMayRunLong) {
  EXPECT_THAT(polls_and_spins("%again = icmp ne i32 %next, %n"), testing::Pair(1, 0));
}

TEST(MarkLoops, YieldsInALoopThatWaitsOnMemory) {
  EXPECT_THAT(polls_and_spins("%flag = load volatile i32, ptr %x\n%again = icmp eq i32 %flag, 0"),
              testing::Pair(0, 1));
}

TEST(GuardArithmetic, ChecksOnlyADivisorThatMayBeZero) {
  for (const auto& [divisor, checks] : {std::pair("%n", 1U), std::pair("3", 0U)}) {
    const IrKernel kernel(fmt::format("%q = sdiv i32 7, {}\nstore i32 %q, ptr %x\nret void", divisor));
    guard_arithmetic(*kernel);
    EXPECT_EQ(kernel.count(row_of(calls::division_by_zero)), checks) << divisor;
  }
}

RaceChecks guard_and_watch(const IrKernel& kernel) {
  const Pointers pointers(*kernel);
  place_objects(*kernel, pointers);
  std::vector<Access> accesses = find_accesses(*kernel, pointers);
  guard_accesses(*kernel, pointers, accesses);
  return watch_races(*kernel, accesses, find_usage(*kernel, pointers, accesses));
}

TEST(GuardAccesses, LooksUpOnlyAPointerThatCameThroughMemory) {
  const IrKernel direct("store i32 1, ptr %x\nret void");
  guard_and_watch(direct);
  EXPECT_EQ(direct.count(row_of(calls::bad_access)), 1U);
  EXPECT_EQ(direct.count(row_of(calls::find_object)), 0U);

  const IrKernel loaded("%p = load ptr, ptr %x\nstore i32 1, ptr %p\nret void");
  guard_and_watch(loaded);
  EXPECT_EQ(loaded.count(row_of(calls::find_object)), 1U);
}

TEST(WatchRaces, AddsNothingToAKernelThatOnlyReads) {
  const IrKernel kernel("%v = load volatile i32, ptr %x\nret void", {.races = RaceMode::Exact});
  EXPECT_EQ(guard_and_watch(kernel).mode, RaceMode::Off);
  EXPECT_EQ(kernel.count(row_of(calls::record_access)), 0U);
}

TEST(WatchRaces, RecordsEachAccessToABufferThatIsWritten) {
  const IrKernel kernel("%v = load i32, ptr %x\nstore i32 %v, ptr %x\nret void", {.races = RaceMode::Exact});
  const RaceChecks checks = guard_and_watch(kernel);
  EXPECT_EQ(checks.mode, RaceMode::Exact);
  EXPECT_FALSE(checks.synchronises);
  EXPECT_EQ(kernel.count(row_of(calls::record_access)), 2U);
}

/// Each work-item writes its element of the tile, and after `between` reads the one at `id ^ flip`.
std::size_t checks_of_exchange(int flip, std::string_view between) {
  const IrKernel kernel(fmt::format(R"(
    %id = call i64 (...) @kernscope.local_id.i64(i32 0)
    %own = getelementptr i32, ptr addrspace(3) @tile, i64 %id
    store i32 %n, ptr addrspace(3) %own
    {}
    %partner = xor i64 %id, {}
    %other = getelementptr i32, ptr addrspace(3) @tile, i64 %partner
    %v = load volatile i32, ptr addrspace(3) %other
    ret void)",
                                    between, flip),
                        {.races = RaceMode::Exact});
  guard_and_watch(kernel);
  return kernel.count(row_of(calls::record_access));
}

TEST(WatchRaces, LeavesOutLocalAccessesThatAreProvedApart) {
  const auto sync = [](std::string_view mask) {
    return fmt::format("call [1 x i32] (...) @kernscope.warp_op.words(i32 0, i32 0, i32 {})", mask);
  };
  EXPECT_EQ(checks_of_exchange(0, ""), 0U);
  EXPECT_EQ(checks_of_exchange(1, ""), 2U);
  EXPECT_EQ(checks_of_exchange(1, sync("-1")), 0U);
  EXPECT_EQ(checks_of_exchange(1, sync("15")), 2U);
  EXPECT_EQ(checks_of_exchange(1, sync("-1") + "\n" + sync("%n")), 2U);
}

/// `value` makes %v, which is needed after a barrier.
SplitKernel split_across_barrier(const std::string& value) {
  const IrKernel kernel(value + R"(
    call void (...) @kernscope.barrier.void(i32 1, i32 2)
    store i64 %v, ptr %x
    ret void)");
  return split_at_suspensions(*kernel, nullptr);
}

TEST(SplitAtSuspensions, SavesALoadedValueButRecomputesACheapOne) {
  const SplitKernel loaded = split_across_barrier("%v = load i64, ptr %x");
  ASSERT_EQ(loaded.suspensions.size(), 3U);
  EXPECT_TRUE(loaded.suspensions.back().is<at::Barrier>());
  EXPECT_EQ(loaded.saved_bytes, sizeof(std::uint64_t));
  EXPECT_EQ(split_across_barrier("%id = call i64 (...) @kernscope.local_id.i64(i32 0)\n%v = shl i64 %id, 2")
                .saved_bytes,
            0U);
}

Suspension suspension_for(WarpOp op, std::uint32_t form) {
  const IrKernel kernel(
      fmt::format("call [1 x i32] (...) @kernscope.warp_op.words(i32 {}, i32 {}, i32 -1, i32 %n)\nret void",
                  static_cast<int>(op), form));
  return split_at_suspensions(*kernel, nullptr).suspensions.back();
}

TEST(SplitAtSuspensions, GivesEachWarpOperationItsOwnType) {
  const Suspension reduce = suspension_for(WarpOp::Reduce, static_cast<std::uint32_t>(Reduction::Xor));
  EXPECT_EQ(std::get<at::WarpCollective>(reduce.reason),
            (at::WarpCollective{WarpOp::Reduce, Reduction::Xor, 1}));
  const auto arrive = std::get<at::NamedBarrier>(suspension_for(WarpOp::BarrierArrive, 1).reason);
  EXPECT_TRUE(arrive.is_aligned);
  EXPECT_FALSE(arrive.waits);
}

TEST(RuntimeCalls, RefuseAnArgumentOfAnotherType) {
  const IrKernel kernel("ret void");
  Builder& builder = kernel->setup();
  EXPECT_THAT([&] { call_runtime(builder, calls::ascend, kernel->group_state(), builder.getInt64(0)); },
              ThrowsMessage<BackendError>(HasSubstr("the types in its row")));
}

TEST(PassRunner, BlamesThePassThatBrokeTheIr) {
  const IrKernel kernel("ret void");
  ::setenv("KERNSCOPE_PASSES", "verify", 1);
  const PassRunner passes(*kernel->module);
  RUN_PASS(tidy(*kernel));
  const auto behead = [&] { kernel->function->back().getTerminator()->eraseFromParent(); };
  EXPECT_THAT([&] { RUN_PASS(behead()); }, ThrowsMessage<BackendError>(HasSubstr("invalid after behead")));
  ::unsetenv("KERNSCOPE_PASSES");
}

}  // namespace

}  // namespace kernscope::core::emulator::test
