// Also built with ThreadSanitizer.

#include <thread>

#include "tests/library/backends.hpp"

// ThreadSanitizer sees the copies that uninstrumented code makes, but not the atomics that order them.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the sanitizer's name for it.
extern "C" const char* __tsan_default_options() { return "ignore_noninstrumented_modules=1"; }

namespace kernscope::test {
namespace {

constexpr int kThreads = 4;
constexpr int kRounds = 40;

void on_threads(const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) threads.emplace_back(work, thread);
}

ON_EACH_BACKEND(Threads);

TEST_P(Threads, ShareABackendAKernelAndAnArray) {
  const auto shared = zeros<int>(64, backend());
  const Queue queue = backend().new_queue();
  KernelFunction source = add_step();
  source.parameters[0] = {"x", std::vector{0}};
  on_threads([&](int thread) {
    const Kernel add = backend().build(source);
    const auto own = zeros<int>({2, 4}, backend());
    for (int round = 0; round < kRounds; ++round) {
      const Event event = add.global(64).on(queue)(shared);
      add.global(1)();
      add.global(4).after({event})(own[1], thread);
      if (round % 8 != 0) continue;
      EXPECT_THAT(sum(transpose(own), 0).get(), ElementsAre(0, 4 * thread * (round + 1)));
      EXPECT_GT(backend().profile().events, 0);
      queue.wait();
    }
  });
  EXPECT_THAT(shared.get(), Each(kThreads * kRounds));
  EXPECT_THAT(backend().build(source).default_of("x").array<int>().get(), ElementsAre(kThreads * kRounds));
}

TEST(Threads, EachSeesOnlyItsOwnErrors) {
  const Backend emulator("emulator");
  const Kernel add = emulator.build(add_step());
  on_threads([&](int thread) {
    const auto x = zeros<int>(4 + thread, emulator);
    for (int round = 0; round < kRounds; ++round) {
      add.global(x.size() + thread % 2)(x);
      EXPECT_THAT(message_of<FindingsError>([&] { emulator.queue().wait(); }),
                  HasSubstr(thread % 2 == 0 ? "nothing was thrown" : "x[" + std::to_string(x.size()) + "]"));
    }
  });
}

TEST(Threads, ChainEventsAcrossBackendsInBothDirections) {
  const std::array backends{Backend("emulator"), Backend("emulator")};
  const std::array arrays{zeros<int>(1, backends[0]), zeros<int>(1, backends[1])};
  on_threads([&](int thread) {
    std::vector<Event> last;
    for (int round = 0; round < kRounds; ++round) {
      const int side = (thread + round) % 2;
      last = {backends.at(side).build(add_step()).global(1).after(last)(arrays.at(side))};
    }
    wait(last);
  });
  for (const Array<int>& x : arrays) EXPECT_THAT(x.get(), ElementsAre(kThreads * kRounds / 2));
}

TEST(Threads, OpenAndCloseTheDefaultBackendWithWorkUnderWay) {
  on_threads([](int thread) {
    for (int round = 0; round < 5; ++round) {
      const auto x = to_device(std::vector{thread});
      const Kernel add = x.backend().build(add_step()).global(1);
      add(x);
      EXPECT_THAT(x.get(), ElementsAre(thread + 1));
      add(x);
    }
  });
}

}  // namespace
}  // namespace kernscope::test
