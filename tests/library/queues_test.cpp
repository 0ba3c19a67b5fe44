#include <thread>

#include "tests/library/backends.hpp"

namespace kernscope::test {
namespace {

ON_EACH_BACKEND(Queues);

TEST_P(Queues, OrderCopiesAndLaunchesByTheirDependencies) {
  const Queue copies = backend().new_queue("copies");
  const Queue kernels = backend().new_queue("kernels");
  const auto x = empty<int>(3, backend());
  std::vector<int> values{1, 2, 3};
  const Event written = x.set_async(values, {copies});
  values = {0, 0, 0};
  const Event added = backend().build(add_step()).global(3).on(kernels).after({written})(x, 10);
  const Event read = x.get_async(values, {.queue = copies, .after = {added}});
  wait({read, added});
  EXPECT_TRUE(written.is_done());
  EXPECT_THAT(values, ElementsAre(11, 12, 13));
  EXPECT_GT(added.seconds(), 0);
}

TEST_P(Queues, WorkWithoutAWait) {
  const Event event = backend().build(add_step()).global(3)(counting(3));
  while (!event.is_done()) std::this_thread::yield();
  EXPECT_THAT(event.findings(), IsEmpty());
}

TEST_P(Queues, WaitForEventsOfAnotherBackend) {
  const auto source = to_device(std::vector{5, 6}, Backend("emulator"));
  std::vector<int> values(2);
  const Event elsewhere = source.get_async(values);
  backend().build(add_step()).global(1).after({elsewhere})(counting(1)).wait();
  EXPECT_TRUE(elsewhere.is_done());
  EXPECT_THAT(values, ElementsAre(5, 6));
}

TEST_P(Queues, ReportAHangAtTheWait) {
  std::optional<Backend> limited;
  ASSERT_EQ(open_for_test(GetParam(), {.timeout = 1}, limited), "");
  const KernelFunction spin{.name = "spin",
                            .parameters = {Parameter::global("x", "volatile int")},
                            .body = "for (uint i = 0; x[0] == 0; ++i) x[1] = i;",
                            .global = {1}};
  // It can only end by its time limit, so the call has returned before it.
  const Event event = spin(zeros<int>(2, *limited));
  EXPECT_FALSE(event.is_done());
  EXPECT_REFUSED(Error, event.wait(), "time limit");
}

class Failures : public testing::Test {
 protected:
  Backend emulator{"emulator"};
  Array<int> x = zeros<int>(4, emulator);
  Array<int> other = zeros<int>(4, emulator);
  Kernel good = emulator.build(add_step()).global(4);
  Kernel bad = good.global(5);
};

TEST_F(Failures, SurfaceAtEachWaitForTheirOwnEvent) {
  const Event event = bad(x);
  for (int round = 0; round < 2; ++round)
    EXPECT_REFUSED(FindingsError, event.wait(), "x[4], which has 4 ints");
  emulator.wait();
}

TEST_F(Failures, SurfaceOnceAtALaterWaitOfTheirQueue) {
  for (int round = 0; round < 100; ++round) bad(x);
  const Event later = good(other);
  EXPECT_REFUSED(FindingsError, later.wait(), "[out-of-bounds]");
  EXPECT_THAT(other.get(), ElementsAre(1, 1, 1, 1));
}

TEST_F(Failures, DoNotHideOthers) {
  bad(x);
  good(empty<int>(4, emulator));
  EXPECT_REFUSED(FindingsError, emulator.queue().wait(), "[out-of-bounds]");
  EXPECT_REFUSED(FindingsError, emulator.queue().wait(), "[uninitialized]");
  emulator.wait();
}

TEST_F(Failures, StayWithTheirQueueAndTheirArrays) {
  const Queue side = emulator.new_queue();
  bad.on(side)(x);
  emulator.queue().wait();
  EXPECT_THAT(other.get(), Each(0));
  EXPECT_REFUSED(FindingsError, x.slice({{.step = 2}}).get(), "[out-of-bounds]");
  side.wait();
}

TEST_F(Failures, FollowTheCurrentQueue) {
  const Queue side = emulator.new_queue();
  const Queue first = emulator.queue();
  side.make_current();
  bad(x);
  first.wait();
  EXPECT_REFUSED(FindingsError, side.wait(), "[out-of-bounds]");
}

TEST_F(Failures, KeepDependentCommandsFromRunning) {
  const Event dependent = good.on(emulator.new_queue()).after({bad(x)})(other);
  EXPECT_REFUSED(FindingsError, dependent.wait(), "[out-of-bounds]");
  EXPECT_THAT(other.get(), Each(0));
}

TEST(Failure, ThatNoWaitSawIsPrintedWhenTheBackendCloses) {
  testing::internal::CaptureStderr();
  {
    const Backend emulator("emulator");
    emulator.build(add_step()).global(2)(zeros<int>(1, emulator));
  }
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("no wait saw this"), HasSubstr("x[1]")));
}

TEST(Failure, OfADeviceSurfacesAtTheWaitAndSparesTheProgram) {
  SKIP_WITHOUT("opencl");
  const Backend device("opencl");
  const auto x = zeros<int>(1, device);
  const Event crash =
      device.build_text("kernel void k(global int* x) { x[1L << 44] = 1; }")["k"].global(1)(x);
  EXPECT_THROW(crash.wait(), BackendError);
  EXPECT_THROW(std::ignore = x.get(), BackendError);
  EXPECT_THAT(zeros<int>(1, Backend("opencl")).get(), ElementsAre(0));
}

TEST(Event, KeepsOutputAndWarningsWhichArePrintedUnlessQuiet) {
  for (const bool quiet : {false, true}) {
    const Backend emulator("emulator", {.quiet = quiet});
    const Kernel kernel =
        emulator.build_text(R"(kernel void k(int n) { printf("%d\n", 1 / n); })")["k"].global(1);
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const Event event = kernel(0);
    event.wait();
    EXPECT_EQ(testing::internal::GetCapturedStdout(), quiet ? "" : event.output());
    EXPECT_EQ(testing::internal::GetCapturedStderr(), quiet ? "" : event.findings().at(0).text);
    EXPECT_THAT(event.output(), testing::EndsWith("\n"));
    EXPECT_FALSE(event.findings().at(0).is_error);
  }
}

}  // namespace
}  // namespace kernscope::test
